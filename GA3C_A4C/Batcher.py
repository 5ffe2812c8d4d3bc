"""Copies finished rollouts out of shared memory, into batches."""

import threading
from collections.abc import Callable, Iterable

import numpy as np

from GA3C_A4C.algorithms.meta_actions import NO_ACTION
from GA3C_A4C.algorithms.rollouts import Batch, Origin
from GA3C_A4C.Config import Config
from GA3C_A4C.Experience import Experience, Rollout


class Batcher:
    """A state is copied once, straight to its place in the batch, and only if it will be trained on."""

    def __init__(self, config: Config, experience: Experience, is_dependent: Callable[[], bool]) -> None:
        self._experience = experience
        self._is_dependent = is_dependent
        self._for_replay = config.ALGORITHM == "dqn"
        self._enough = np.inf if config.SYNC else config.TRAINING_MIN_BATCH_SIZE
        self._lock = threading.Lock()
        self._open()

    def add(self, rollouts: Iterable[Rollout]) -> list[Batch]:
        """Copies all the rollouts, and returns the batches that they fill."""
        with self._lock:
            batches = []
            rows: list[int] = []
            states: list[int] = []
            for rollout in rollouts:
                samples = rollout.rows[:-1] if self.dependent else rollout.decisions
                rows += rollout.rows
                states += rollout.rows if self._for_replay else samples
                self._ends.append(self._row_count + len(rows) - 1)
                self._origins.append(rollout.origin)
                if self._state_count + len(states) >= self._enough:
                    self._copy(rows, states)
                    batches += self.flush()
                    rows, states = [], []
            if rows:
                self._copy(rows, states)
            return batches

    def flush(self) -> list[Batch]:
        """The open batch, however small, unless it is empty."""
        if not self._ends:
            return []
        steps = np.concatenate(self._steps).view(self._experience.steps.array.dtype)
        steps["action"][self._ends] = NO_ACTION
        batch = Batch(steps, self._states[: self._state_count], self.dependent, self._origins)
        self._open()
        return [batch]

    def _open(self) -> None:
        # A batch keeps one mode, and the agents follow the batch, so no DU batch gets a rollout played for IU.
        self.dependent = self._is_dependent()
        states = self._experience.states.array
        self._states = np.empty((self._experience.largest_batch, *states.shape[1:]), states.dtype)
        self._steps: list[np.ndarray] = []
        self._ends: list[int] = []
        self._origins: list[Origin] = []
        self._row_count = self._state_count = 0

    def _copy(self, rows: list[int], states: list[int]) -> None:
        self._steps.append(self._experience.steps.array.take(rows).view(np.uint8))  # bytes join faster than records
        place = self._states[self._state_count : self._state_count + len(states)]
        self._experience.states.array.take(states, axis=0, out=place, mode="clip")  # "raise" would copy twice
        self._row_count += len(rows)
        self._state_count += len(states)
