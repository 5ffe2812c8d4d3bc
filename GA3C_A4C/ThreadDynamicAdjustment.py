"""Tries other numbers of predictors and trainers during a run, and keeps what is faster."""

import itertools
import time
from collections.abc import Sequence

from GA3C_A4C.runs.statistics import Statistics
from GA3C_A4C.Worker import PATIENCE, Team, Worker

WINDOW_SECONDS = 10.0
LEAST_GAIN = 1.03  # less is noise


class ThreadDynamicAdjustment(Worker):
    """It leaves the number of games alone, since that changes what is learned."""

    def __init__(self, statistics: Statistics, teams: Sequence[Team], largest_team: int) -> None:
        super().__init__(statistics)
        self._trials = itertools.cycle(itertools.product(teams, (+1, -1)))
        self._largest_team = largest_team

    def work(self) -> None:
        team, change = next(self._trials)
        size, before = len(team), self.measure()
        if size + change >= 1 and (change < 0 or size < self._largest_team):
            team.resize(size + change)
            if self.measure() < before * LEAST_GAIN:
                team.resize(size)

    def measure(self) -> float:
        """Steps per second over one window."""
        steps, start = self.statistics.counters.steps, time.monotonic()
        while time.monotonic() - start < WINDOW_SECONDS and not self.statistics.stop_reason:
            time.sleep(PATIENCE)
        return (self.statistics.counters.steps - steps) / (time.monotonic() - start)
