"""Names, protocols and observations, on the real emulator and on Gymnasium."""

import numpy as np
import pytest

from GA3C_A4C.Environment import make_environment
from GA3C_A4C.Experience import Experience, Order, Request
from GA3C_A4C.games.atari_env import AtariEnv
from GA3C_A4C.games.base import Ending
from GA3C_A4C.Player import Player
from helpers import set_up


def game(seed=0, **settings):
    return make_environment(set_up(**settings).config, seed)


def trace(environment, steps):
    environment.reset()
    actions = np.random.default_rng(0).integers(len(environment.action_names), size=steps)
    return np.array([environment.step(action)[0] for action in actions])


@pytest.mark.parametrize(
    ("name", "protocol", "expected"),
    [
        ("pong", "standard", ("Pong", 4, 0.25)),
        ("space_invaders", "standard", ("SpaceInvaders", 4, 0.25)),
        ("Space Invaders", "ga3c", ("SpaceInvaders", 3, 0.25)),
        ("Pong", "deepmind", ("Pong", 4, 0)),
        ("ALE/Pong-v5", "deepmind", ("Pong", 4, 0.25)),
        ("PongNoFrameskip-v4", "standard", ("Pong", 4, 0)),
        ("PongDeterministic-v0", "deepmind", ("Pong", 4, 0.25)),
        ("Blackjack", "standard", ("Blackjack", 4, 0.25)),
    ],
)
def test_atari_names(name, protocol, expected):
    config = set_up(GAME=name, PROTOCOL=protocol).config
    assert expected == (config.GAME, config.FRAME_SKIP, config.STICKY_ACTIONS)
    environment = make_environment(config, 0)
    environment.reset()
    before = environment._emulator.getFrameNumber()
    environment.step(0)
    assert environment._emulator.getFrameNumber() - before == config.FRAME_SKIP


@pytest.mark.parametrize(
    ("name", "expected", "shape"),
    [
        ("cartpole", "CartPole-v1", (4,)),
        ("CartPole-v0", "CartPole-v0", (4,)),
        ("Blackjack-v1", "Blackjack-v1", (45,)),
        ("frozen_lake", "FrozenLake-v1", (16,)),
        ("LunarLander", "LunarLander-v3", (8,)),
    ],
)
def test_gymnasium_names(name, expected, shape):
    setup = set_up(GAME=name)
    assert (setup.config.GAME, setup.game.frame_shape, setup.game.is_atari) == (expected, shape, False)


def test_the_seed_and_each_part_of_the_protocol_decide_the_frames():
    frames = trace(game(GAME="SpaceInvaders"), 150)
    assert np.array_equal(frames, trace(game(GAME="SpaceInvaders"), 150))
    for change in ({"seed": 1}, {"STICKY_ACTIONS": 0}, {"NOOP_MAX": 30}, {"RESIZE": "area"}):
        assert not np.array_equal(frames, trace(game(GAME="SpaceInvaders", **change), 150))
    unpooled = trace(game(GAME="SpaceInvaders", MAX_POOLING=False), 150)
    assert (frames >= unpooled).all()
    assert (frames > unpooled).any()


def test_the_frame_cap_truncates_a_policy_that_never_fires():
    breakout = game(GAME="Breakout", MAX_FRAMES=400)
    breakout.reset()
    assert [breakout.step(0)[2] for _ in range(100)] == [None] * 99 + [Ending.TRUNCATED]


@pytest.mark.parametrize(("life_loss_terminal", "returns"), [(False, 1), (True, 3)])
def test_a_score_is_the_raw_total_of_all_lives(life_loss_terminal, returns):
    setup = set_up(GAME="SpaceInvaders", UPDATE_MODE="off", AGENTS=1, LIFE_LOSS_TERMINAL=life_loss_terminal)
    experience, twin = Experience(setup), make_environment(setup.config, 0)
    player = Player(setup, make_environment(setup.config, 0), experience, 0)
    states, steps = experience.states.array, experience.steps.array
    steps["choice"] = fire = 1
    player.start_game(request := Request(0))
    frames, raw, learned = [twin.reset()] * 4, [], []
    while not request.episodes:
        np.testing.assert_array_equal(states[request.decide[0]], np.concatenate(frames[-4:], axis=-1))
        player.play(Order(dependent=False), request := Request(0))
        frame, reward, _ = twin.step(fire)
        frames.append(frame)
        raw.append(reward)
        learned += [steps[rollout.rows[:-1]] for rollout in request.rollouts]
    assert request.episodes == [(sum(raw), len(raw), 0, False)]
    assert max(raw) > 1
    assert np.concatenate(learned)["reward"].tolist() == np.clip(raw, -1, 1).tolist()
    assert np.concatenate(learned)["terminal"].sum() == returns


@pytest.mark.parametrize(
    ("kwargs", "channels"),
    [
        ({}, 1),
        ({"shape": [30, 40]}, 1),
        ({"shape": [3, 30, 40]}, 1),
        ({"shape": [30, 40, 2]}, 2),
        ({"dtype": "float32", "high": 1}, 1),
    ],
)
def test_images_become_grey_bytes(kwargs, channels):
    frame = game(GAME="toys:Picture-v0", GAME_KWARGS=kwargs, IMAGE_WIDTH=20, IMAGE_HEIGHT=24).reset()
    assert (frame.shape, frame.dtype, frame.min(), frame.max()) == ((24, 20, channels), np.uint8, 0, 255)


def test_structured_observations_are_flattened_and_actions_listed():
    structured = game(GAME="toys:Structured-v0")
    rewards = []
    for action in range(len(structured.action_names)):
        assert sorted(structured.reset()) == [0, 1, 2, 2, 2, 2]
        rewards.append(structured.step(action)[1])
    assert rewards == [9, 10, 11, 19, 20, 21]


@pytest.mark.parametrize(
    ("meanings", "names"),
    [(["up", "down"], ("UP", "DOWN")), (["up"], ("0", "1")), (["a", "b", "c"], ("0", "1")), (["a", "A"], ("0", "1"))],
)
def test_the_action_space_and_not_its_names_decides_the_actions(meanings, names):
    assert set_up(GAME="toys:Named-v0", GAME_KWARGS={"names": meanings}).game.action_names == names


def test_the_picture_shows_the_blinking_shots_that_the_agent_sees():
    env = AtariEnv(set_up(GAME="SpaceInvaders", IMAGE_WIDTH=160, IMAGE_HEIGHT=210).config)
    for _ in range(2):
        frame, _ = env.reset()
        for _ in range(60):
            np.testing.assert_array_equal(env.render().any(axis=2), frame[..., 0] > 0)
            frame, *_ = env.step(1)
