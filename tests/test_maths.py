"""The pure functions, against values worked by hand."""

import numpy as np
import pytest
import tensorflow as tf

from GA3C_A4C.algorithms import losses
from GA3C_A4C.algorithms.meta_actions import NO_ACTION, MetaActions
from GA3C_A4C.algorithms.returns import lambda_returns
from GA3C_A4C.algorithms.schedules import budget_shares, schedule_at
from GA3C_A4C.Config import Config
from GA3C_A4C.ThreadPredictor import sample


@pytest.mark.parametrize(("basic", "longest", "size"), [(6, 1, 6), (6, 2, 42), (9, 2, 90), (6, 3, 258), (18, 3, 6174)])
def test_size_of_the_enlarged_set(basic, longest, size):
    assert len(MetaActions.up_to(longest, list(map(str, range(basic))))) == size


def test_order_is_by_length_and_then_lexicographic():
    assert MetaActions.up_to(2, "LR").names == ["L", "R", "L+L", "L+R", "R+L", "R+R"]
    assert MetaActions.named(["R+R+L", "R+L", "0+1", "R+L"], "LR").names == ["L", "R", "L+R", "R+L", "R+R+L"]


def test_played_sequences_stop_at_the_end_of_a_rollout():
    played = MetaActions.up_to(2, "LR").played(np.array([[0, 1], [1, NO_ACTION], [NO_ACTION, 1], [1, 1]]))
    assert [np.flatnonzero(row).tolist() for row in played] == [[0, 3], [1], [], [1, 5]]


def test_returns_of_two_rollouts_end_to_end():
    returns = lambda_returns(
        rewards=np.array([1.0, 2, 3, 4]),
        discounts=np.array([0.5, 0.5, 0.5, 0]),
        lambdas=np.array([1, 0, 0.25, 0]),
        values=np.array([[99.0, 99], [10, 20], [8, 0], [99, 99]]),
    )
    assert returns.tolist() == [[4.5, 7], [7, 12], [3 + 0.5 * (6 + 1), 3 + 0.5 * 1], [4, 4]]


@pytest.mark.parametrize("seed", range(20))
def test_returns_equal_the_recursion(seed):
    random = np.random.default_rng(seed)
    size = random.integers(1, 80)
    rewards, discounts, values = random.normal(size=size), random.random(size) ** 0.1, random.normal(size=(size, 3))
    lambdas = np.append(random.choice([0, 0.9, 1], size - 1, p=[0.05, 0.45, 0.5]), 0)
    expected = np.zeros((size + 1, 3))
    for t in reversed(range(size)):
        expected[t] = rewards[t] + discounts[t] * ((1 - lambdas[t]) * values[t] + lambdas[t] * expected[t + 1])
    np.testing.assert_allclose(lambda_returns(rewards, discounts, lambdas, values), expected[:-1], atol=1e-12)


def test_each_credited_ratio_is_clipped_on_its_own():
    log_ratios = tf.math.log([[1.5, 0.5, 9.0], [1.5, 0.5, 9.0]])
    credit = tf.constant([[1.0, 1, 0], [1, 1, 0]])
    loss = losses.clipped_ratio_loss(log_ratios, credit, tf.constant([2.0, -2.0]), clip=0.2)
    np.testing.assert_allclose(loss, [-2 * (1.2 + 0.5), 2 * (1.5 + 0.8)], rtol=1e-6)


def test_no_gradient_passes_under_the_floor():
    policy = tf.constant([1e-9, 0.5])
    with tf.GradientTape() as tape:
        tape.watch(policy)
        logs = losses.floored_log(policy, 1e-6)
    np.testing.assert_allclose(logs, np.log([1e-6, 0.5]), rtol=1e-6)
    assert tape.gradient(logs, policy).numpy().tolist() == [0, 2]


def test_sampling_follows_the_policy():
    draws = sample(np.tile(np.array([0, 0.2, 0, 0.8, 0], "f4"), (20_000, 1)), np.random.default_rng(0))
    assert set(draws) == {1, 3}
    assert np.mean(draws == 1) == pytest.approx(0.2, abs=0.01)


def test_schedules_follow_the_budget_or_the_annealing_counts():
    ends = {"LEARNING_RATE_START": 1, "LEARNING_RATE_END": 0, "BETA_START": 0, "BETA_END": 4, "EXPLORATION_STEPS": 8}
    assert schedule_at(Config(**ends), progress=0.25, steps=2, episodes=5)[:2] == (0.75, 1)
    assert schedule_at(Config(**ends), progress=1.5, steps=2, episodes=5)[:2] == (0, 4)
    assert schedule_at(Config(**ends, ANNEALING_EPISODE_COUNT=10), progress=0.25, steps=2, episodes=5)[:2] == (0.5, 2)
    assert schedule_at(Config(**ends, ANNEALING_STEP_COUNT=16), progress=0.25, steps=2, episodes=5)[:2] == (0.875, 0.5)
    assert schedule_at(Config(**ends, EPSILON_END=0), progress=0.9, steps=2, episodes=5).epsilon == 0.75
    assert budget_shares(Config(STEPS=100, MINUTES=2), 10, 3, 30) == {"steps": 0.1, "minutes": 0.25}
