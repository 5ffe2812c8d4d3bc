"""DU and IU, from the player to the gradient, against a slow and literal reading of the paper's algorithms."""

import itertools

import numpy as np
import pytest
import tensorflow as tf

from GA3C_A4C.algorithms.rollouts import Samples, make_samples
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.learners import make_learner
from helpers import play, set_up

GAMMA, BETA, TIME_MAX = 0.9, 0.05, 4
SETTINGS = {
    "GAME": "toys:Diary-v0",
    "AGENTS": 1,
    "DISCOUNT": GAMMA,
    "TIME_MAX": TIME_MAX,
    "REWARD_MIN": -1,
    "REWARD_MAX": 1,
}


def enlarged_set(longest):
    return [s for k in range(1, longest + 1) for s in itertools.product(range(3), repeat=k)]


def paper_rollouts(games, choices, sequences, dependent):
    """The outer loops of Algorithms 1 and 2. Yields (game, decisions); a decision is (start, end, choice)."""
    for game in games.values():
        observations, actions, _, ended = game
        t = 0
        while t < len(actions):
            start, decisions = t, []
            while t < len(actions) and (t - start if dependent else len(decisions)) < TIME_MAX:
                choice = choices[observations[t].tobytes()]
                end = min(t + len(sequences[choice]), len(actions))
                assert tuple(actions[t:end]) == sequences[choice][: end - t]
                assert ended or end - t == len(sequences[choice])
                decisions.append((t, end, choice))
                t = end
            yield game, decisions


def paper_loss(network, game, decisions, sequences, dependent, discount_each_step=False):
    observations, actions, rewards, ended = game
    rewards = np.clip(rewards, -1, 1)
    start, t = decisions[0][0], decisions[-1][1]
    logits, values = network(np.array(observations[start : t + 1]))

    def sample_loss(i, credited, total):
        policy, value = tf.nn.softmax(logits[i - start]), values[i - start, 0]
        advantage = tf.stop_gradient(total - value)
        loss = 0.5 * (total - value) ** 2 + BETA * tf.reduce_sum(policy * tf.math.log(policy))
        return loss - sum(tf.math.log(policy[index]) * advantage for index in credited)

    total = 0.0 if t == len(actions) and ended == [True] else float(values[-1, 0])
    loss = 0.0
    if dependent:
        for i in reversed(range(start, t)):
            total = float(rewards[i]) + GAMMA * total
            played = [tuple(actions[i : j + 1]) for j in range(i, t)]
            loss += sample_loss(i, [sequences.index(s) for s in played if s in sequences], total)
    else:
        for i, end, choice in reversed(decisions):
            if discount_each_step:
                total = float(sum(GAMMA**k * r for k, r in enumerate(rewards[i:end])) + GAMMA ** (end - i) * total)
            else:
                total = float(sum(rewards[i:end])) + GAMMA * total
            loss += sample_loss(i, [choice], total)
    return loss


def gradient(learner, loss):
    with tf.GradientTape() as tape:
        value = loss()
    return np.concatenate([np.ravel(part) for part in tape.gradient(value, learner.network.trainable_variables)])


def our_gradient(learner, batch):
    samples = Samples(*map(tf.constant, make_samples(batch, learner.actions, learner.config)))
    return gradient(learner, lambda: tf.reduce_sum(learner.loss(samples, Schedule(0, BETA, 0))[0]))


@pytest.mark.parametrize(
    ("mode", "settings", "sequences"),
    [
        *((mode, {"ANTICIPATION": k}, enlarged_set(k)) for mode in ("du", "iu") for k in (1, 2, 3)),
        ("iu", {"ANTICIPATION": 3, "IU_DISCOUNT": "step"}, enlarged_set(3)),
        ("du", {"META_ACTIONS": "2+2+0,0+1"}, [(0,), (1,), (2,), (0, 1), (2, 2, 0)]),
    ],
)
def test_gradients_equal_the_papers(mode, settings, sequences):
    setup = set_up(UPDATE_MODE=mode, TRAINING_MIN_BATCH_SIZE=10, **SETTINGS, **settings)
    learner, dependent = make_learner(setup, np.random.default_rng(0)), mode == "du"
    environment, batches, choices = play(setup, learner, dependent, rounds=70)
    rollouts = paper_rollouts(environment._env.unwrapped.games, choices, sequences, dependent)
    cut_short, endings = 0, set()

    assert len(batches) > 3
    for batch in batches:
        expected = list(itertools.islice(rollouts, np.sum(~batch.is_step)))

        def loss(expected=expected):
            each_step = "IU_DISCOUNT" in settings
            return sum(paper_loss(learner.network, *rollout, sequences, dependent, each_step) for rollout in expected)

        np.testing.assert_allclose(our_gradient(learner, batch), gradient(learner, loss), atol=2e-5, rtol=1e-4)
        cut_short += sum(end - start < len(sequences[choice]) for _, d in expected for start, end, choice in d)
        endings |= {ending for game, _ in expected for ending in game[3]}
    assert endings == {True, False}
    assert cut_short or len(sequences) == 3


def test_one_step_anticipation_is_a3c_in_every_mode():
    def gradients(mode, dependent):
        setup = set_up(UPDATE_MODE=mode, ANTICIPATION=1, TRAINING_MIN_BATCH_SIZE=10, **SETTINGS)
        learner = make_learner(setup, np.random.default_rng(0))
        return [our_gradient(learner, batch) for batch in play(setup, learner, dependent, rounds=40)[1]]

    a3c = gradients("off", False)
    assert len(a3c) > 2
    for mode, dependent in (("du", True), ("iu", False), ("switch", True), ("switch", False)):
        np.testing.assert_array_equal(gradients(mode, dependent), a3c)


@pytest.mark.parametrize("mode", ["du", "iu"])
@pytest.mark.parametrize("critic", ["scalar", "quantile"])
def test_gae_and_ratios_use_each_samples_own_prediction(mode, critic):
    setup = set_up(
        UPDATE_MODE=mode, CRITIC=critic, GAE_LAMBDA=0.7, RATIO_CLIP=0.2, TRAINING_MIN_BATCH_SIZE=0, **SETTINGS
    )
    learner, dependent = make_learner(setup, np.random.default_rng(0)), mode == "du"
    environment, batches, choices = play(setup, learner, dependent, rounds=40)
    rollouts = paper_rollouts(environment._env.unwrapped.games, choices, enlarged_set(2), dependent)

    assert len(batches) > 5
    for batch, ((observations, actions, rewards, ended), decisions) in zip(batches, rollouts, strict=False):
        end = decisions[-1][1]
        times = [*(range(decisions[0][0], end) if dependent else (start for start, _, _ in decisions)), end]
        logits, values = map(np.array, learner.network(np.array(observations)[times]))
        values[-1] *= not (end == len(actions) and ended == [True])
        errors = [
            np.clip(rewards[t:following], -1, 1).sum() + GAMMA * values[i + 1] - values[i]
            for i, (t, following) in enumerate(itertools.pairwise(times))
        ]
        advantages = [sum((GAMMA * 0.7) ** k * e for k, e in enumerate(errors[i:])) for i in range(len(errors))]

        samples = make_samples(batch, setup.actions, setup.config)
        np.testing.assert_allclose(samples.returns - samples.old_values, advantages, atol=1e-5)
        np.testing.assert_allclose(samples.old_policy, tf.nn.softmax(logits[:-1]), atol=1e-6)


@pytest.mark.parametrize("mode", ["du", "iu"])
def test_lockstep_trains_on_each_step_once_and_on_whole_meta_actions(mode):
    setup = set_up(UPDATE_MODE=mode, SYNC=True, ANTICIPATION=3, **SETTINGS)
    environment, batches, _ = play(setup, make_learner(setup, np.random.default_rng(0)), mode == "du", rounds=201)
    played = [action for game in environment._env.unwrapped.games.values() for action in game[1]]
    trained = np.concatenate([batch.steps["action"][batch.is_step] for batch in batches])
    assert 200 - 2 <= len(trained) <= 200
    assert trained.tolist() == played[: len(trained)]
    for batch in batches:
        first_rows = np.flatnonzero(~np.roll(batch.is_step, 1))
        assert batch.is_decision[first_rows].all()
