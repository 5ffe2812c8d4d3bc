"""The Python interface, as a script or a notebook uses it."""

import json
import os
import re
import subprocess
import sys

import gymnasium
import numpy as np
import pytest
import toys

from GA3C_A4C import api
from GA3C_A4C.errors import UsageError
from helpers import ENVIRONMENT, ROOT, play, set_up

SCRIPT = """
import signal, threading, gymnasium, keras, toys
from GA3C_A4C.api import *

class Mine(toys.Toy): pass
gymnasium.register("Mine-v0", Mine)

def torso(x):
    return keras.layers.Dense(37, activation="relu")(x)

run = train(Config(GAME="Mine-v0", NETWORK=torso, TARGET_SCORE=0.95, LEARNING_RATE_START=0.01, RUN_DIR="run", SEED=1))
assert evaluate(run, NETWORK=torso, GREEDY=True)["mean"] == 1
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
threading.Timer(1, signal.raise_signal, [signal.SIGINT]).start()
try:
    resume(run, NETWORK=torso, TARGET_SCORE=None)
except KeyboardInterrupt:
    print("interrupted")
"""


def test_a_script_with_its_own_game_and_torso_and_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    result = subprocess.run(
        [sys.executable, "script.py"], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert result.stdout.endswith("interrupted\n"), result.stderr
    assert json.loads((tmp_path / "run/summary.json").read_text())["stop_reason"] == "signal"
    with pytest.raises(UsageError, match="add NETWORK=__main__:torso"):
        api.load_policy(tmp_path / "run")


def test_a_torso_from_a_module_in_a_named_sweep(tmp_path):
    config = api.Config(GAME="CartPole", ALGORITHM="dqn", NETWORK=toys.wide_torso, STEPS=1500)
    run = api.sweep({"my torso": config}, RUN_DIR=str(tmp_path)) / "my torso"
    assert api.load_policy(run, NETWORK=toys.wide_torso).network.count_params() == (4 + 1) * 37 + (37 + 1) * 6
    assert api.load_curves(run, "metrics")["updates"].iloc[-1] > 0


def test_agents_start_no_threads_for_blas(run, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    run.learn(GAME="toys:Census-v0", STEPS=100)
    assert set(run.column("episodes", "score")) == {2}  # an agent plays, and watches its server
    assert "OPENBLAS_NUM_THREADS" not in os.environ  # the caller's own code keeps every core


def test_a_policy_plays_whole_meta_actions_in_ones_own_loop(stored):
    policy, env = api.load_policy(stored.path), gymnasium.make("CartPole-v1")
    lengths = []
    for seed in range(10):
        (observation, _), played, chosen, over = env.reset(seed=seed), [], [], False
        policy.reset()
        while not over:
            played.append(policy.act(observation))
            if len(played) > len(chosen):
                chosen += policy.actions.sequences[policy.choice]
            observation, _, over, _, _ = env.step(played[-1])
        assert played == chosen[: len(played)]
        lengths.append(len(played))
    assert np.mean(lengths) > 50  # random play lasts 22 steps
    with pytest.raises(UsageError, match=r"shape \(4,\), not \(2,\)"):
        policy.act([0, 0])


def test_a_policy_sees_atari_as_training_did(run):
    run.learn(GAME="Pong", UPDATE_MODE="off", AGENTS=1, STEPS=1, STICKY_ACTIONS=0)
    policy, learner = api.load_policy(run.path), run.learner()
    _, batches, _ = play(set_up(GAME="Pong", UPDATE_MODE="off", STICKY_ACTIONS=0), learner, False, rounds=50)
    steps, env = batches[0].steps[batches[0].is_step], policy.make_env()
    observation, _ = env.reset(seed=0)
    for step in steps:
        policy.act(observation)
        np.testing.assert_allclose(policy.values, step["value"], atol=1e-6)
        observation, *_ = env.step(step["action"])
    assert len(set(steps["value"].flat)) > 20


def test_the_example_in_the_docs_runs(tmp_path):
    example = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)[0]
    output = subprocess.run(
        [sys.executable, "-c", example], cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert output.returncode == 0, output.stderr
    assert float(output.stdout.split()[-1]) > 50
