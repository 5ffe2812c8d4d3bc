"""Opens a run's agent. It only reads, so the run may still be going."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from GA3C_A4C import hardware
from GA3C_A4C.learners import make_learner
from GA3C_A4C.runs.checkpoints import Checkpoints
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.continuation import reopen
from GA3C_A4C.settings.types import AUTO

if TYPE_CHECKING:
    from GA3C_A4C.learners.base import Learner

MAY_CHANGE = {"MAX_FRAMES", "STICKY_ACTIONS", "NOOP_MAX", "DEVICE", "PRECISION", "AGENT_TIMEOUT"}


class TrainedAgent:
    def __init__(self, run: str | Path, checkpoint: str, changes: dict[str, Any]) -> None:
        self.folder = RunFolder(run)
        self.setup = reopen(self.folder, {"DEVICE": AUTO} | changes, MAY_CHANGE, ", ".join(sorted(MAY_CHANGE)))
        self.checkpoint_name, self.checkpoint = Checkpoints(self.folder.path).find(checkpoint)

    def start_learner(self) -> "Learner":
        """Loads TensorFlow."""
        # A replay is never filled here, and without updates a prediction may use every core, as in lockstep.
        playing = {"REPLAY_SIZE": self.setup.config.AGENTS, "SYNC": True}
        config, _ = hardware.start_tensorflow(self.setup.config.model_copy(update=playing))
        learner = make_learner(replace(self.setup, config=config), np.random.default_rng(0))
        learner.restore(self.checkpoint.arrays)
        return learner
