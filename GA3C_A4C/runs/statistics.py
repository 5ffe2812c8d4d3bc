"""A run's counters, the rows that it logs, and the moment at which it ends."""

import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from GA3C_A4C.algorithms.rollouts import Batch
from GA3C_A4C.algorithms.schedules import Schedule, budget_shares, schedule_at
from GA3C_A4C.settings.resolution import Setup

WARM_UP_SECONDS = 2.0
METRICS_SECONDS = 5.0
# A stage of actions.csv adds a tenth to the run, so that one which stops early has enough of them too.
SHORTEST_STAGE, LONGEST_STAGE = 1e-5, 0.01  # shares of the budget

Row = dict[str, Any]


@dataclass
class Counters:
    """All that a resume needs to go on counting."""

    steps: int = 0
    trained_steps: int = 0
    episodes: int = 0
    updates: int = 0
    seconds: float = 0.0  # of training, without start-ups
    warm_steps: int = 0  # the part of the two that came after a warm-up
    warm_seconds: float = 0.0
    switched_at: int | None = None  # the step at which DU gave way to IU
    evaluated_at: int = 0  # the step of the last test games
    scores: list[float] = field(default_factory=list)  # the rolling window
    best_score: float | None = None  # of the best checkpoint
    choices: list[int] = field(default_factory=list)  # of each meta-action, in this stage


class Statistics:
    """Any thread may record. The rows wait in memory until the server takes them."""

    def __init__(self, setup: Setup, counters: Counters) -> None:
        self._config, self._actions = setup.config, setup.actions
        self.counters = counters
        self.stop_reason: str | None = None
        self.error: BaseException | None = None
        self._lock = threading.RLock()
        self._rows: dict[str, list[Row]] = defaultdict(list)
        self._choices = np.array(counters.choices or [0] * len(setup.actions))
        self._measurements: dict[str, list[float]] = defaultdict(list)  # since the last row of metrics
        self._lengths = np.zeros(setup.actions.longest + 1)  # likewise: choices, by length
        self._busy: dict[str, float] = defaultdict(float)  # likewise: seconds
        self._last_row = (counters.steps, counters.seconds)
        self._clock: float | None = None  # it starts with the first request
        self._warm = False
        self._paused = False
        self._stage_start = self.progress
        self._advance()

    @property
    def progress(self) -> float:
        return max(self._budget_shares().values())

    @property
    def schedule(self) -> Schedule:
        return schedule_at(self._config, self.progress, self.counters.steps, self.counters.episodes)

    @property
    def phase(self) -> str:
        """off, du or iu."""
        if self._config.UPDATE_MODE != "switch":
            return self._config.UPDATE_MODE
        return "du" if self.counters.switched_at is None else "iu"

    @property
    def score(self) -> float | None:
        return fmean(self.counters.scores) if self.counters.scores else None

    @property
    def window_is_full(self) -> bool:
        return len(self.counters.scores) == self._config.STAT_ROLLING_MEAN_WINDOW

    @property
    def steps_per_s(self) -> float:
        counters = self.counters
        if counters.warm_seconds >= 1:
            return counters.warm_steps / counters.warm_seconds
        return counters.steps / counters.seconds if counters.seconds else 0.0

    def stop(self, reason: str) -> None:
        self.stop_reason = self.stop_reason or reason

    def fail(self, error: BaseException) -> None:
        self.error, self.stop_reason = self.error or error, "error"

    def record_time(self, activity: str, started: float) -> None:
        with self._lock:
            self._busy[activity] += time.monotonic() - started

    def record_play(self, steps: int, episodes: Iterable[tuple[float, int, int, bool]]) -> None:
        with self._lock:
            self._clock = self._clock or time.monotonic()
            self.counters.steps += steps
            self.counters.warm_steps += steps * self._warm
            for score, length, *_ in episodes:
                if self.stop_reason not in ("episodes", "target_score"):  # later games would blur what ended the run
                    self._record_episode(score, length)
            self._advance()

    def record_training(self, batch: Batch, updates: list[dict[str, float]]) -> None:
        is_decision = batch.is_decision
        choices, versions = batch.steps["choice"][is_decision], batch.steps["version"][is_decision]
        with self._lock:
            self._measurements["policy_lag"].append(self.counters.updates - versions.mean())
            for metrics in updates:
                for name, value in metrics.items():
                    self._measurements[name].append(value)
            self._choices += np.bincount(choices, minlength=len(self._choices))
            self._lengths += np.bincount(self._actions.lengths[choices], minlength=len(self._lengths))
            self.counters.trained_steps += int(np.count_nonzero(batch.is_step))
            self.counters.updates += len(updates)

    def record_evaluation(self, totals: Row, scores: list[float], capped: int) -> None:
        spread = {"std": pstdev(scores), "min": min(scores), "max": max(scores)}
        with self._lock:
            self.counters.evaluated_at = totals["steps"]
            self._rows["evals"].append(
                totals | {"score": fmean(scores), **spread, "games": len(scores), "capped": capped}
            )

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Stops the clock."""
        self._set_paused(True)
        try:
            yield
        finally:
            self._set_paused(False)

    def totals(self) -> Row:
        counters = self.counters
        return {
            "steps": counters.steps,
            "episodes": counters.episodes,
            "updates": counters.updates,
            "seconds": counters.seconds,
        }

    def take_rows(self, final: bool = False) -> tuple[dict[str, list[Row]], dict[str, Any]]:
        """The new rows of each table, and the counters at the same moment."""
        with self._lock:
            if final:
                self._add_metrics_row()
                self._add_action_rows()
            else:
                self._advance()
            rows, self._rows = self._rows, defaultdict(list)
            return rows, vars(self.counters) | {"scores": self.counters.scores[:], "choices": self._choices.tolist()}

    def summary(self) -> Row:
        names = ("steps", "trained_steps", "episodes", "updates", "seconds", "switched_at")
        counters = {name: getattr(self.counters, name) for name in names}
        return counters | {"steps_per_s": self.steps_per_s, "score": self.score, "stop_reason": self.stop_reason}

    def _set_paused(self, paused: bool) -> None:
        with self._lock:
            self._advance()
            self._paused = paused

    def _budget_shares(self) -> dict[str, float]:
        return budget_shares(self._config, self.counters.steps, self.counters.episodes, self.counters.seconds)

    def _record_episode(self, score: float, length: int) -> None:
        counters = self.counters
        counters.episodes += 1
        counters.scores.append(score)
        del counters.scores[: -self._config.STAT_ROLLING_MEAN_WINDOW]
        self._advance()
        self._rows["episodes"].append({"episode": counters.episodes, **self.totals(), "score": score, "length": length})

    def _advance(self) -> None:
        """Moves the clock, and does whatever has fallen due."""
        config, counters = self._config, self.counters
        if self._clock:
            before, self._clock = self._clock, time.monotonic()
            elapsed = 0 if self._paused else self._clock - before
            counters.seconds += elapsed
            counters.warm_seconds += elapsed * self._warm

        budget, progress = max(self._budget_shares().items(), key=lambda item: item[1])
        if config.TARGET_SCORE is not None and self.window_is_full and fmean(counters.scores) >= config.TARGET_SCORE:
            self.stop("target_score")
        if progress >= 1:
            self.stop(budget)
        if self.stop_reason:
            return
        if config.UPDATE_MODE == "switch" and counters.switched_at is None and progress >= config.SWITCH_AT:
            counters.switched_at = counters.steps
            self._add_metrics_row()
        if counters.seconds - self._last_row[1] >= (METRICS_SECONDS if self._warm else WARM_UP_SECONDS):
            self._add_metrics_row()
            self._warm = True
        if progress - self._stage_start >= min(max(self._stage_start / 10, SHORTEST_STAGE), LONGEST_STAGE):
            self._stage_start = progress
            self._add_action_rows()

    def _add_metrics_row(self) -> None:
        counters, (steps, seconds) = self.counters, self._last_row
        if counters.steps == steps or counters.seconds == seconds:
            return
        row = {
            **self.totals(),
            "steps_per_s": (counters.steps - steps) / (counters.seconds - seconds),
            "update_mode": self.phase,
            "score": self.score,
            **{name: fmean(values) for name, values in self._measurements.items()},
            **self.schedule._asdict(),
            **{name: busy / (counters.seconds - seconds) for name, busy in self._busy.items()},
        }
        if decisions := self._lengths.sum():
            row |= {f"share_length_{k}": self._lengths[k] / decisions for k in range(1, len(self._lengths))}
        self._rows["metrics"].append(row)
        self._last_row = (counters.steps, counters.seconds)
        self._measurements.clear()
        self._busy.clear()
        self._lengths[:] = 0

    def _add_action_rows(self) -> None:
        stage = self.totals()
        for action in np.flatnonzero(self._choices):
            name, length = self._actions.names[action], self._actions.lengths[action]
            self._rows["actions"].append(stage | {"action": name, "length": length, "count": self._choices[action]})
        self._choices[:] = 0
