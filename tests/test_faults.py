"""Games that raise, crash, hang or give NaN."""

import numpy as np
import pytest

from GA3C_A4C.runs.checkpoints import load
from helpers import is_gone, wait_until

FAULTY = {"GAME": "toys:Faulty-v0", "AGENTS": 2, "AGENT_PROCESSES": 1, "STEPS": 5000}


@pytest.mark.parametrize(
    ("fault", "cause", "sync"),
    [("raise", "the toy broke", True), ("crash", "Segmentation fault", False), ("hang", "hung for 2 s", False)],
)
def test_a_failed_agent_is_named_and_restarted(run, tmp_path, fault, cause, sync):
    kwargs = {"fault": fault, "once": str(tmp_path / "failed")}
    output = run.train(**FAULTY, GAME_KWARGS=kwargs, AGENT_TIMEOUT=2, SYNC=sync).stdout
    (restart,) = [line for line in output.splitlines() if line.startswith("Restarting agent 0")]
    assert cause in restart
    assert run.json("summary")["stop_reason"] == "steps"
    assert set(run.column("episodes", "length")) == {7}


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("raise", "agent 0: ValueError: the toy broke"),
        ("observation", "an observation is NaN"),
        ("reward", "a reward is nan"),
        ("loss", "the loss is NaN"),
    ],
)
def test_a_lasting_fault_ends_the_run_with_good_checkpoints(run, fault, cause):
    result = run.attempt(**FAULTY, GAME_KWARGS={"fault": fault})
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert cause in result.stderr
    assert run.json("summary")["stop_reason"] == "error"
    checkpoints = [load(path) for path in run.checkpoints()]
    assert all(np.isfinite(array).all() for checkpoint in checkpoints for array in checkpoint.arrays.values())
    assert fault == "loss" or checkpoints[-1].counters["steps"] > 0


def test_a_stuck_agent_ends_with_its_killed_server(run, tmp_path):
    server = run.start(**FAULTY, GAME_KWARGS={"fault": "hang", "once": str(tmp_path / "stuck")})
    wait_until((tmp_path / "stuck").exists)
    children = server.children()
    server.kill()
    wait_until(lambda: all(map(is_gone, children)), 10)
    assert children
