"""Pauses training every EVAL_FREQUENCY steps for test games."""

from collections.abc import Callable
from statistics import fmean
from typing import TYPE_CHECKING

from GA3C_A4C.Evaluator import Evaluator
from GA3C_A4C.runs.display import say
from GA3C_A4C.runs.statistics import Statistics

if TYPE_CHECKING:
    from GA3C_A4C.learners.base import Learner


class Examiner:
    def __init__(
        self,
        evaluator: Evaluator,
        frequency: int,
        learner: "Learner",
        statistics: Statistics,
        interrupted: Callable[[], bool],
    ) -> None:
        self._evaluator, self._frequency, self._learner = evaluator, frequency, learner
        self._statistics, self._interrupted = statistics, interrupted

    def examine_if_due(self) -> None:
        statistics, counters = self._statistics, self._statistics.counters
        with self._learner.lock:  # no update may change the weights under test
            if counters.steps // self._frequency == counters.evaluated_at // self._frequency:
                return
            totals = statistics.totals()
            with statistics.paused():
                episodes = self._evaluator.play(self._learner, lambda _: not (self._interrupted() or statistics.error))
            if episodes:
                scores, capped = [episode.score for episode in episodes], sum(episode.capped for episode in episodes)
                statistics.record_evaluation(totals, scores, capped)
                say(f"Test at step {totals['steps']:,}: {fmean(scores):.2f} over {len(scores)} games")
            else:  # at once, or training would go on past a test that was never made
                statistics.stop("signal")
