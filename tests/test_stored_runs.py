"""Run folders that earlier releases wrote. They are never regenerated: a new format adds its own."""

import json
import shutil

import numpy as np
import pytest

from GA3C_A4C import api
from GA3C_A4C.runs.folder import RunFolder
from helpers import ROOT

STORED = ROOT / "tests/stored_runs"


@pytest.mark.parametrize("name", sorted(str(path.parent.relative_to(STORED)) for path in STORED.rglob("config.json")))
def test_it_opens_whole(run, command, name):
    shutil.copytree(STORED / name, run.path)
    expected = json.loads((run.path / "expected.json").read_text())  # what its own release computed
    policy = api.load_policy(run.path)
    policy.act(policy.make_env().reset(seed=0)[0])
    np.testing.assert_allclose(policy.values, expected["values"], rtol=1e-3)
    np.testing.assert_allclose(policy.probabilities, expected["probabilities"], atol=1e-4)
    assert len(api.evaluate(run.path, EPISODES=2, CHECKPOINT="best")["scores"]) == 2
    assert api.plot(run.path)

    before, summary = run.table("episodes"), run.json("summary")
    command("resume", run.path, f"STEPS={summary['steps'] + 3000}")
    assert run.table("episodes")[: len(before)] == before
    assert run.json("summary")["updates"] > summary["updates"]
    run.assert_logs_are_whole()


@pytest.mark.parametrize(
    ("path", "is_unused"),
    [
        (STORED / "format-1/dqn", False),
        (STORED / "format-1/actor-critic", True),  # no images
        (ROOT / "results/fast-atari/Pong,off,seed1", True),  # normalised
    ],
)
def test_format_1_is_read_as_centred(path, is_unused):
    record = RunFolder(path).read_record()
    assert (record["CENTER_PIXELS"], "CENTER_PIXELS" in record["unused"]) == (True, is_unused)
