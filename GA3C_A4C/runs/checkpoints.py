"""Checkpoints: plain arrays and JSON in an .npz, whose checksums reveal damage. Nothing is pickled."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from GA3C_A4C.errors import RunError, UsageError, describe
from GA3C_A4C.runs.files import replacing

KEPT = 3
DIGITS = 12  # of the step in a file's name, so that names sort by step


class Checkpoint(NamedTuple):
    arrays: dict[str, np.ndarray]  # the learner's variables
    counters: dict[str, Any]
    log_rows: dict[str, int]  # how long each log was


class Checkpoints:
    def __init__(self, run: Path) -> None:
        self._folder = run / "checkpoints"

    def save(self, checkpoint: Checkpoint, is_best: bool) -> None:
        if not all(np.isfinite(array).all() for array in checkpoint.arrays.values()):
            raise RunError("the weights are NaN or infinite, so they were not saved")
        state = json.dumps({"counters": checkpoint.counters, "log_rows": checkpoint.log_rows})
        contents: dict[str, Any] = {"state": state, **checkpoint.arrays}
        self._folder.mkdir(exist_ok=True)
        for name in ["best"] * is_best + [_stem(checkpoint.counters["steps"])]:
            with replacing(self._folder / f"{name}.npz") as file:
                np.savez(file, allow_pickle=False, **contents)
        for old in self._newest_first()[KEPT:]:
            old.unlink()

    def load_newest(self, say: Callable[[str], None]) -> Checkpoint | None:
        """The newest whole one. Newer, damaged ones are set aside."""
        damaged: dict[Path, str] = {}
        for path in self._newest_first():
            try:
                checkpoint = load(path)
            except Exception as error:  # damage has many names in zipfile and numpy
                damaged[path] = describe(error)
                continue
            for bad, cause in damaged.items():
                say(f"{bad.name} is damaged ({cause}); falling back to {path.name}")
                bad.replace(bad.with_suffix(".damaged"))
            return checkpoint
        if damaged:
            raise RunError(f"every checkpoint in {self._folder} is damaged ({next(iter(damaged.values()))})")
        return None

    def find(self, name: str) -> tuple[str, Checkpoint]:
        """last, best, a file's name or its step. Returns the file's name too."""
        paths = [*self._newest_first(), *sorted(self._folder.glob("[!.]*.npz"))]
        if not paths:
            raise UsageError(f"{self._folder.parent} has no checkpoint yet")
        stems = {"last": paths[0]} | {path.stem: path for path in paths if path.stem != "last"}
        known, typed = stems | {path.name: path for path in paths}, Path(name).name
        if not (path := known.get(typed) or known.get(typed.lower()) or known.get(_stem(typed))):
            raise UsageError(f"CHECKPOINT={name}: {self._folder} has {', '.join(stems)}")
        try:
            return path.name, load(path)
        except Exception as error:
            raise RunError(f"{path} is damaged ({describe(error)}): name another CHECKPOINT") from None

    def saved_steps(self) -> int:
        return max((int(path.stem.removeprefix("step-")) for path in self._newest_first()), default=0)

    def _newest_first(self) -> list[Path]:
        """The run's own. A file with any other name is the user's, and is neither pruned nor resumed from."""
        return sorted(self._folder.glob(f"step-{'[0-9]' * DIGITS}.npz"), reverse=True)


def _stem(steps: int | str) -> str:
    return f"step-{steps:0>{DIGITS}}"


def load(path: Path) -> Checkpoint:
    with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
        arrays = dict(archive)
    state = json.loads(arrays.pop("state").item())
    return Checkpoint(arrays, **state)
