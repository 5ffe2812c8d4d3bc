"""Ways to drive the product: in this process, and as a user does."""

import csv
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil

from GA3C_A4C import api
from GA3C_A4C.Batcher import Batcher
from GA3C_A4C.Config import Config
from GA3C_A4C.Environment import make_environment
from GA3C_A4C.Experience import Experience, Order, Request
from GA3C_A4C.experiments.trained import TrainedAgent
from GA3C_A4C.Player import Player
from GA3C_A4C.settings.arguments import parse, spell
from GA3C_A4C.settings.resolution import resolve

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-P", "-m", "GA3C_A4C"]
ENVIRONMENT = os.environ | {"PYTHONPATH": f"{ROOT}:{ROOT / 'tests'}"}


def set_up(*words, **settings):
    return resolve(Config.of({"DEVICE": "cpu:0", "PRECISION": "float32", "SEED": 1} | parse(words) | settings))


def play(setup, learner, dependent, rounds, seed=0):
    """One game through the real player and batcher, without processes. Returns it, its batches and its choices."""
    from GA3C_A4C.algorithms.schedules import schedule_at

    config, random = setup.config, np.random.default_rng(seed)
    experience, environment = Experience(setup), make_environment(config, seed)
    states, steps = experience.states.array, experience.steps.array
    player, batcher = Player(setup, environment, experience, 0), Batcher(config, experience, lambda: dependent)
    request, batches, choices = Request(0), [], {}
    player.start_game(request)
    for turn in range(1, rounds + 1):
        if rows := request.decide + request.evaluate:
            policy, steps["value"][rows] = learner.predict(states[rows], schedule_at(config, 0, 0, 0))
            steps["policy"][rows] = policy[:, : steps["policy"].shape[1]]
        for row in request.decide:
            steps["choice"][row] = choices[states[row].tobytes()] = random.integers(len(setup.actions))
        batches += batcher.add(request.rollouts)
        if config.SYNC and (turn - 1) % config.TIME_MAX == 0:
            batches += batcher.flush()
        request = Request(0)
        player.play(Order(dependent, cut=turn % config.TIME_MAX == 0), request)
    return environment, batches, choices


def a4c(*words, cwd=None):
    return subprocess.run(
        [*COMMAND, *map(str, words)], env=ENVIRONMENT, cwd=cwd, capture_output=True, text=True, timeout=240
    )


def succeed(*words, cwd=None):
    result = a4c(*words, cwd=cwd)
    assert (result.returncode, result.stderr) == (0, ""), result
    return result.stdout


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Run:
    """A run folder, and the real command that works on it."""

    def __init__(self, path):
        self.path = path
        self.processes = []

    def words(self, settings):
        return [spell(name, value) for name, value in ({"RUN_DIR": self.path} | settings).items()]

    def attempt(self, **settings):
        return a4c(*self.words(settings))

    def train(self, **settings):
        result = self.attempt(**{"SEED": 1} | settings)
        assert (result.returncode, result.stderr) == (0, ""), result
        return result

    def learn(self, **settings):
        """With the server in this process, which spares loading TensorFlow again."""
        api.train(Config.of({"SEED": 1, "RUN_DIR": str(self.path)} | settings))

    def start(self, *command, environment=ENVIRONMENT, **settings):
        """In a process group of its own, as under a shell or a scheduler."""
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.processes.append(
            psutil.Popen([*COMMAND, *command, *self.words(settings)], env=environment, process_group=0, **pipes)
        )
        return self.processes[-1]

    def json(self, name):
        return json.loads((self.path / f"{name}.json").read_text())

    def table(self, name):
        with (self.path / f"{name}.csv").open() as file:
            return list(csv.DictReader(file))

    def column(self, table, name):
        return [float(row[name]) for row in self.table(table) if row[name]]

    def checkpoints(self):
        return sorted(self.path.glob("checkpoints/step-*.npz"))

    def learner(self):
        """As of the newest checkpoint."""
        return TrainedAgent(self.path, "last", {"GAME": self.json("config")["GAME"], "DEVICE": "cpu"}).start_learner()

    def contents(self):
        return {path: path.read_bytes() for path in self.path.rglob("*") if path.is_file()}

    def assert_logs_are_whole(self):
        episodes = self.table("episodes")
        assert [int(row["episode"]) for row in episodes] == list(range(1, self.json("summary")["episodes"] + 1))
        assert len((self.path / "results.txt").read_text().splitlines()) == len(episodes)
        for table in ("episodes", "metrics", "actions", "evals"):
            assert all(None not in row and None not in row.values() for row in self.table(table))
            assert np.all(np.diff(self.column(table, "steps")) >= 0)
        assert np.all(np.diff(self.column("metrics", "steps")) > 0)
