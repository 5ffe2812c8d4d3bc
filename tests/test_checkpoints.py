"""The checkpoint folder, with copies that a user keeps in it."""

import shutil

import numpy as np
import pytest

from GA3C_A4C.runs.checkpoints import Checkpoint, Checkpoints


def save(checkpoints, *steps):
    for step in steps:
        checkpoints.save(Checkpoint({"network/0": np.zeros(1)}, {"steps": step}, {}), is_best=False)


@pytest.mark.parametrize("name", ["step-000000000010 copy", "step-good", "step-9", "30", "last", "Mine"])
def test_a_copy_is_kept_and_is_taken_only_by_its_name(tmp_path, name):
    checkpoints, folder = Checkpoints(tmp_path), tmp_path / "checkpoints"
    save(checkpoints, 10)
    shutil.copy(folder / "step-000000000010.npz", folder / f"{name}.npz")
    save(checkpoints, 20, 40, 60, 80)
    assert {path.stem for path in folder.iterdir()} == {name, *(f"step-{step:012d}" for step in (40, 60, 80))}
    assert checkpoints.load_newest(pytest.fail).counters["steps"] == checkpoints.saved_steps() == 80
    assert checkpoints.find("last")[0] == "step-000000000080.npz"
    assert checkpoints.find(f"{name}.npz")[1].counters["steps"] == 10
