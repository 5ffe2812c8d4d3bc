"""Toy games with known answers, through the real processes."""

import numpy as np
import pytest

MODES = ["off", "du", "iu", "switch"]
QUICK = {"LEARNING_RATE_START": 0.002, "TIME_MAX": 5, "TRAINING_MIN_BATCH_SIZE": 40}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("length", [1, 3])
def test_a_reward_on_the_last_step_is_learned(run, mode, length):
    run.learn(GAME="toys:Toy-v0", GAME_KWARGS={"length": length}, UPDATE_MODE=mode, STEPS=20_000, **QUICK)
    assert run.json("summary")["score"] > 0.9
    assert set(run.column("episodes", "length")) == {length}  # the toy also refuses a step after its end


def test_images_are_learned(run):
    size = {"IMAGE_WIDTH": 24, "IMAGE_HEIGHT": 24}
    run.learn(GAME="toys:Picture-v0", STEPS=100_000, TARGET_SCORE=0.95, **size, **QUICK)
    assert run.json("summary")["stop_reason"] == "target_score"


@pytest.mark.parametrize("mode", MODES)
def test_the_fast_preset_learns(run, mode):
    run.learn(GAME="toys:Toy-v0", PRESET="fast", UPDATE_MODE=mode, STEPS=200_000, TARGET_SCORE=0.95)
    assert run.json("summary")["stop_reason"] == "target_score"


@pytest.mark.parametrize("mode", [{"UPDATE_MODE": "off"}, {"UPDATE_MODE": "switch", "IU_DISCOUNT": "step"}])
def test_a_time_limit_is_not_death(run, mode):
    run.learn(GAME="toys:Endless-v0", DISCOUNT=0.9, STEPS=30_000, **mode, **QUICK)
    _, values = run.learner().network(np.array([[0, 1, 0], [1, 0, 0]], "f4"))
    np.testing.assert_allclose(values, 10, atol=0.3)


def test_the_score_is_raw_while_learning_is_clipped(run):
    run.learn(GAME="toys:Wage-v0", UPDATE_MODE="du", REWARD_MAX=0.5, DISCOUNT=0, STEPS=10_000, **QUICK)
    assert set(run.column("episodes", "score")) == {6.3}
    np.testing.assert_allclose(run.learner().network(np.array([[0, 1, 3 / 7]], "f4"))[1], 0.5, atol=0.05)


@pytest.mark.parametrize(("batch", "threads", "queue"), [(0, 1, 2), (33, 3, 2), (500, 1, 0)])
def test_every_step_played_is_trained_on(run, batch, threads, queue):
    agents, rollout = 4, 10
    run.learn(
        GAME="toys:Diary-v0",
        UPDATE_MODE="switch",
        TIME_MAX=5,
        AGENTS=agents,
        MAX_QUEUE_SIZE=queue,
        TRAINING_MIN_BATCH_SIZE=batch,
        PREDICTORS=threads,
        TRAINERS=threads,
        STEPS=batch * 40 + 5000,
    )
    summary = run.json("summary")
    in_flight = agents * rollout + (queue + 1 + threads) * (2 * batch + rollout)
    assert 0 <= summary["steps"] - summary["trained_steps"] <= in_flight
    assert summary["trained_steps"] / summary["updates"] >= batch


@pytest.mark.parametrize("queue", [0, 2])
def test_the_queue_bounds_the_lag_behind_a_slow_trainer(run, queue):
    slow = {"EPOCHS": 100, "TRAINING_MIN_BATCH_SIZE": 20, "MAX_QUEUE_SIZE": queue}
    run.learn(GAME="toys:Toy-v0", UPDATE_MODE="off", AGENTS=1, STEPS=600, **slow)
    assert queue * 70 < max(run.column("metrics", "policy_lag")) <= (queue + 1.1) * 100
