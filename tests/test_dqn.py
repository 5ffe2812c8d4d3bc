"""The replay and ADQN's targets against a literal oracle, and the DQN family on toy games."""

import numpy as np
import pytest
import tensorflow as tf

from GA3C_A4C import api
from GA3C_A4C.algorithms.replay import Replay, Transitions
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.learners import make_learner
from GA3C_A4C.runs.checkpoints import load
from helpers import play, set_up

GAMMA, STACK = 0.9, 3
QUICK = {"ALGORITHM": "dqn", "EXPLORATION_STEPS": 2000, "REPLAY_START": 200, "LEARNING_RATE_START": 0.002}


def stacked(observations, t):
    return np.concatenate([observations[max(0, t - age)] for age in reversed(range(STACK))])


def oracle(game, t, stored_until, sequences, choice):
    """{meta-action: (reward, discount, next state)} for step t. `choice` is None under DU."""
    observations, actions, rewards, ended = game
    targets = {}
    for index, sequence in enumerate(sequences):
        played = tuple(actions[t : min(t + len(sequence), stored_until)])
        k = len(played)
        terminated = ended == [True] and t + k == len(actions)
        if index == choice or (choice is None and (played == sequence or (terminated and played == sequence[:k]))):
            reward = sum(GAMMA**j * rewards[t + j] for j in range(k))
            targets[index] = (reward, 0 if terminated else GAMMA**k, stacked(observations, t + k))
    return targets


@pytest.mark.parametrize("dependent", [True, False])
@pytest.mark.parametrize(
    "actions", [{"ANTICIPATION": 1}, {"ANTICIPATION": 2}, {"ANTICIPATION": 3}, {"META_ACTIONS": "2+2+0"}]
)
@pytest.mark.parametrize("size", [60, 1000])
def test_targets_equal_the_oracles(dependent, actions, size):
    settings = {"GAME": "toys:Diary-v0", "AGENTS": 1, "DISCOUNT": GAMMA, "STACKED_FRAMES": STACK, "TIME_MAX": 3}
    setup = set_up(ALGORITHM="dqn", REPLAY_SIZE=size, REPLAY_BATCH_SIZE=1500, **settings, **actions)
    environment, batches, choices = play(setup, make_learner(setup, np.random.default_rng(0)), dependent, rounds=150)
    replay = Replay(setup.config, setup.actions, setup.game.frame_shape, setup.game.dtype)
    for batch in batches:
        replay.add(batch)
    games = environment._env.unwrapped.games
    places = {stacked(game[0], t).tobytes(): (name, t) for name, game in games.items() for t in range(len(game[0]))}
    newest_game, newest_time = places[batches[-1].states[-1].tobytes()]

    drawn, seen = replay.sample(dependent, np.random.default_rng(0)), set()
    for index, state in enumerate(drawn.states):
        name, t = places[state.tobytes()]
        seen.add((name, t))
        choice = None if dependent else choices[state.tobytes()]
        expected = oracle(games[name], t, newest_time if name == newest_game else 999, setup.actions.sequences, choice)
        pairs = np.flatnonzero(drawn.pair_state == index)
        assert drawn.pair_action[pairs].tolist() == list(expected)
        for target, (reward, discount, next_state) in zip(drawn.pair_target[pairs], expected.values(), strict=True):
            assert (drawn.rewards[target], drawn.discounts[target]) == pytest.approx((reward, discount), abs=1e-5)
            assert np.array_equal(drawn.next_states[target], next_state)
    samples = sum(batch.is_sample.sum() for batch in batches)
    assert 0.95 * samples <= len(seen) <= samples if size == 1000 else 5 < len(seen) < size


def test_the_loss_takes_the_target_networks_best_meta_action():
    learner = make_learner(set_up(GAME="CartPole", ALGORITHM="dqn", UPDATE_MODE="du"), np.random.default_rng(0))
    for network, values in ((learner.network, [1, 2, 3, 4, 5, 6]), (learner.target_network, [0, 0, 0, 10, 0, 0])):
        network.weights[-2].assign(tf.zeros_like(network.weights[-2]))
        network.weights[-1].assign(np.array(values, "f4"))
    states = np.zeros((2, 4), "f4")
    transitions = Transitions(states, states, [1.0, 2.0], [0.5, 0.0], [0, 0, 1], [0, 2, 5], [0, 1, 1])
    losses, _ = learner.loss(Transitions(*map(tf.constant, transitions)), Schedule(0, 0, 0))
    assert losses.numpy().tolist() == [(6 - 1) ** 2 + (2 - 3) ** 2, (2 - 6) ** 2]
    np.testing.assert_allclose(learner.predict(states, Schedule(0, 0, epsilon=0.6))[0][0], [0.1] * 5 + [0.5])


def test_a_million_atari_steps_take_under_8_gb():
    setup = set_up(GAME="Pong", ALGORITHM="dqn", REPLAY_SIZE=3200)
    replay = Replay(setup.config, setup.actions, setup.game.frame_shape, setup.game.dtype)
    assert (replay._frames.nbytes + replay._steps.nbytes) / 3200 < 7100


@pytest.mark.parametrize(
    "learner",
    [
        *({"UPDATE_MODE": mode} for mode in ("off", "du", "iu")),
        {"UPDATE_MODE": "switch", "CRITIC": "quantile", "QUANTILES": 8, "SYNC": True},
    ],
)
def test_it_learns_and_resumes(run, learner):
    run.learn(GAME="toys:Toy-v0", GAME_KWARGS={"length": 3}, STEPS=8000, **QUICK, **learner)
    summary = run.json("summary")
    assert summary["score"] > 0.9
    assert summary["updates"] == (summary["trained_steps"] - 200) // 4

    api.resume(run.path, GAME="toys:Toy-v0", STEPS=9000)
    assert np.mean(run.column("episodes", "score")[summary["episodes"] :]) > 0.9
    assert load(run.checkpoints()[-1]).arrays["optimizer/0"] == run.json("summary")["updates"] > summary["updates"]
    run.assert_logs_are_whole()


def test_a_time_limit_bootstraps(run):
    run.learn(GAME="toys:Endless-v0", UPDATE_MODE="du", DISCOUNT=0.8, TARGET_UPDATE_FREQUENCY=25, STEPS=8000, **QUICK)
    np.testing.assert_allclose(run.learner().network(np.array([[0, 1, 0]], "f4")), 5, atol=0.2)


def test_it_trains_on_atari(run):
    run.learn(GAME="Breakout", PROTOCOL="deepmind", CRITIC="quantile", REPLAY_SIZE=1000, AGENTS=4, STEPS=1500, **QUICK)
    assert run.json("summary")["updates"] > 200
    assert run.column("metrics", "quantile_spread")[-1] > 0
