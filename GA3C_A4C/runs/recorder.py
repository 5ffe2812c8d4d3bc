"""Keeps a run's folder up to date."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from GA3C_A4C.Config import Config
from GA3C_A4C.runs.checkpoints import Checkpoint, Checkpoints
from GA3C_A4C.runs.logs import Logs
from GA3C_A4C.runs.statistics import Row, Statistics

SAVE_SECONDS = 120


class Recorder:
    def __init__(
        self, run: Path, config: Config, statistics: Statistics, logs: Logs, arrays: Callable[[], dict[str, np.ndarray]]
    ) -> None:
        self._config, self._statistics, self._logs, self._arrays = config, statistics, logs, arrays
        self._checkpoints = Checkpoints(run)
        self._saved_episodes, self._saved_at = statistics.counters.episodes, time.monotonic()

    def record(self, final: bool = False) -> dict[str, list[Row]]:
        """Writes the new rows, and a checkpoint if one is due. Returns the rows."""
        rows, counters = self._statistics.take_rows(final)
        self._logs.write(rows)
        frequency = self._config.SAVE_FREQUENCY
        due = counters["episodes"] // frequency > self._saved_episodes // frequency
        if final or due or time.monotonic() - self._saved_at > SAVE_SECONDS:
            self.save(counters)
        return rows

    def save(self, counters: Row) -> None:
        # A mean over a part of the window may be luck, so it sets no mark for later checkpoints to beat.
        full = len(counters["scores"]) == self._config.STAT_ROLLING_MEAN_WINDOW
        score = float(np.mean(counters["scores"])) if full else None
        is_best = counters["best_score"] is None or (score is not None and score > counters["best_score"])
        if is_best:
            counters["best_score"] = self._statistics.counters.best_score = score
        self._logs.sync()
        self._checkpoints.save(Checkpoint(self._arrays(), counters, self._logs.lengths), is_best)
        self._saved_episodes, self._saved_at = counters["episodes"], time.monotonic()
