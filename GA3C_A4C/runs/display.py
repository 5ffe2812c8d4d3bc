"""What a run shows: a progress bar on a terminal, and GA3C's status lines in a log."""

import sys
from contextlib import suppress

from tqdm import tqdm

from GA3C_A4C.Config import Config
from GA3C_A4C.runs.statistics import Row, Statistics


def say(message: str) -> None:
    with suppress(OSError):  # a closed terminal or pipe must not cost a run
        tqdm.write(message)
        sys.stdout.flush()


def progress_bar(total: float | None, text: str, initial: float = 0) -> tqdm:
    """It shows only on a terminal. `text` is in tqdm's bar_format."""
    return tqdm(
        total=total,
        initial=initial,
        file=sys.stdout,
        disable=None,
        dynamic_ncols=True,
        smoothing=0,
        miniters=0,
        mininterval=0.5,
        bar_format=("{percentage:3.0f}%|{bar}| " if total else "") + text,
    )


class Display:
    def __init__(self, config: Config, statistics: Statistics) -> None:
        self._config, self._statistics = config, statistics
        self._phase = statistics.phase
        self._recent_speed = 0.0
        self._last_score: float | None = None
        self._bar = progress_bar(1, "{desc}, {remaining} left", initial=min(1, statistics.progress))

    def show(self, rows: dict[str, list[Row]], predictors: int, trainers: int) -> None:
        statistics, every = self._statistics, self._config.PRINT_STATS_FREQUENCY
        episodes, metrics = rows.get("episodes", []), rows.get("metrics", [])
        if episodes:
            self._last_score = episodes[-1]["score"]
        if metrics:
            self._recent_speed = metrics[-1]["steps_per_s"]
        if self._phase != statistics.phase:
            self._phase = statistics.phase
            say(f"Switched from du to iu at step {statistics.counters.switched_at:,}")
        if not self._bar.disable:
            self._draw_bar()
        elif every:
            for row in episodes:
                if row["episode"] % every == 0:
                    self._print_status(row["episode"], row["score"], predictors, trainers)
        elif metrics:
            self._print_status(statistics.counters.episodes, self._last_score, predictors, trainers)

    def close(self) -> None:
        with suppress(OSError):
            self._bar.close()

    def _draw_bar(self) -> None:
        statistics = self._statistics
        self._bar.desc = (
            f"{tqdm.format_sizeof(statistics.counters.steps)} steps, score {format_score(statistics.score)}, "
            f"{self._recent_speed or statistics.steps_per_s:,.0f} steps/s, {statistics.phase}"
        )
        self._bar.update(min(1, statistics.progress) - self._bar.n)

    def _print_status(self, episode: int, score: float | None, predictors: int, trainers: int) -> None:
        statistics, counters = self._statistics, self._statistics.counters
        say(
            f"[Time: {counters.seconds:6.0f}] [Episode: {episode:7d} Score: {format_score(score):>8}] "
            f"[RScore: {format_score(statistics.score):>8} RPPS: {self._recent_speed:6.0f}] "
            f"[PPS: {statistics.steps_per_s:6.0f} TPS: {counters.updates / (counters.seconds or 1):4.0f}] "
            f"[NT: {trainers} NP: {predictors} NA: {self._config.AGENTS}] "
            f"[Steps: {counters.steps:9d} Mode: {statistics.phase}]"
        )


def format_score(score: float | None) -> str:
    return "-" if score is None else f"{score:.2f}"
