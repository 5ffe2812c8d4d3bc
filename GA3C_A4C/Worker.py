"""A thread of the server."""

import threading
from collections.abc import Callable

from GA3C_A4C.runs.statistics import Statistics

PATIENCE = 0.1  # the longest that a worker blocks before it looks whether it should stop


class Worker(threading.Thread):
    """Repeats `work` until it is stopped or the run is. An error in it stops the run."""

    def __init__(self, statistics: Statistics) -> None:
        super().__init__(name=type(self).__name__, daemon=True)
        self.statistics = statistics
        self._dismissed = False

    def work(self) -> None:
        raise NotImplementedError

    def run(self) -> None:
        try:
            while not (self._dismissed or self.statistics.stop_reason):
                self.work()
        except Exception as error:
            self.statistics.fail(error)

    def stop(self) -> None:
        """Lets it finish the work in hand."""
        self._dismissed = True
        self.join()


class Team:
    """Workers of one kind, whose number can change during a run."""

    def __init__(self, hire: Callable[[], Worker]) -> None:
        self._hire = hire
        self._workers: list[Worker] = []

    def __len__(self) -> int:
        return len(self._workers)

    def resize(self, size: int) -> None:
        while len(self) < size:
            self._workers.append(self._hire())
            self._workers[-1].start()
        while len(self) > size:
            self._workers.pop().stop()
