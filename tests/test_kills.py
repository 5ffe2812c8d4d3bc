"""Seeded kills at random moments, each followed by the same command again. --trials=10 makes 120 of them."""

import os
import random
import signal
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from GA3C_A4C.runs.checkpoints import Checkpoints, load
from helpers import is_gone, wait_until

LEARNERS = {
    "a4c": {"UPDATE_MODE": "switch", "SWITCH_AT": 0.001, "PRESET": "fast"},
    "lockstep": {"UPDATE_MODE": "du", "SYNC": True, "CRITIC": "quantile", "EVAL_FREQUENCY": 3000},
    "dqn": {"UPDATE_MODE": "du", "ALGORITHM": "dqn"},
}
MOMENTS = ("start-up", "playing", "saving", "shutdown")
LONGEST_START_UP = 4  # seconds, roughly


def saved_steps(run):
    return Checkpoints(run.path).saved_steps()


def wait_for(moment, run, server, rng):
    before = saved_steps(run)
    if moment == "start-up":
        time.sleep(rng.uniform(0, LONGEST_START_UP))
        return
    wait_until(lambda: saved_steps(run) > before)
    if moment == "saving":
        while not any(run.path.glob("checkpoints/.partial*")):
            assert server.poll() is None
    else:
        time.sleep(rng.uniform(0, 0.5))


def agents_of(server):
    return [child for child in server.children() if "spawn_main" in " ".join(child.cmdline())]


@pytest.mark.parametrize("learner", LEARNERS)
def test_no_kill_loses_a_run_or_leaves_anything(run, command, learner, trials):
    rng, shared_memory = random.Random(learner), set(Path("/dev/shm").iterdir())
    settings = {"GAME": "CartPole", "SEED": 1, "SAVE_FREQUENCY": 10, **LEARNERS[learner]}
    for moment in MOMENTS * trials:
        before, server = saved_steps(run), run.start(**settings)
        wait_for(moment, run, server, rng)
        processes, blow = server.children(), rng.choice(["kill", "kill all", "term", "agent"])
        print(moment, blow)
        if moment == "shutdown":
            server.terminate()
            time.sleep(rng.uniform(0, 0.2))
        if blow == "agent":
            with suppress(psutil.Error, IndexError):  # there is none yet, or none left
                rng.choice(agents_of(server)).kill()
            if moment != "shutdown":
                hit = saved_steps(run)
                wait_until(lambda hit=hit: saved_steps(run) > hit + 1000)
                processes += server.children()
        with suppress(ProcessLookupError):
            send = os.kill if blow == "kill" else os.killpg
            send(server.pid, signal.SIGKILL if blow.startswith("kill") else signal.SIGTERM)

        assert server.communicate(timeout=60)[1] == ""  # its pipes close only with the last of its processes
        assert server.returncode in (-signal.SIGKILL, -signal.SIGTERM)
        wait_until(lambda processes=processes: all(map(is_gone, processes)), 10)
        assert all(load(path).counters for path in run.path.glob("checkpoints/[!.]*.npz"))
        assert saved_steps(run) >= before

    command("resume", run.path, f"STEPS={saved_steps(run) + 2000}")
    run.assert_logs_are_whole()
    assert not [
        path for path in set(Path("/dev/shm").iterdir()) - shared_memory if "a4c" in path.name or "mp-" in path.name
    ]
