"""The server's end of the agents' pipes."""

import selectors
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from GA3C_A4C.Experience import Order, Request
from GA3C_A4C.Worker import PATIENCE

Requests = dict[Connection, Request]


class PredictionQueue:
    """A pipe per group of games, each with at most one request in it. No lock is shared with a process that may die."""

    def __init__(self) -> None:
        self._selector = selectors.EpollSelector()
        self._reading = threading.Lock()
        self._received: Requests = {}

    def add(self, connection: Connection) -> None:
        self._selector.register(connection, selectors.EVENT_READ, connection)

    def take(self, enough_rows: int) -> Requests:
        """The requests that are waiting, up to about `enough_rows`. Empty if none comes soon.

        It waits for half of the groups: a larger prediction costs less per state, and the other half can play on.
        """
        with self._reading:
            rows, half = 0, max(1, len(self._selector.get_map()) // 2)
            while rows < enough_rows and len(self._received) < half and (ready := self._selector.select(PATIENCE)):
                for key, _ in ready:
                    if rows < enough_rows and (request := self._receive(key.data)):
                        rows += len(request.decide) + len(request.evaluate)
            taken, self._received = self._received, {}
            return taken

    def take_all(self, groups: int) -> Requests:
        """A request from each of the groups, in their order. Empty while one is missing."""
        for key, _ in self._selector.select(PATIENCE):
            self._receive(key.data)
        if len(self._received) < groups:
            return {}
        taken, self._received = self._received, {}
        return dict(sorted(taken.items(), key=lambda item: item[1].group))

    @staticmethod
    def answer(requests: Requests, order: Order) -> None:
        for connection in requests:
            with suppress(OSError):  # its agent has died, and the pool will see to that
                connection.send(order)

    def close(self) -> None:
        for key in list(self._selector.get_map().values()):
            key.data.close()
        self._selector.close()

    def _receive(self, connection: Connection) -> Request | None:
        try:
            self._received[connection] = connection.recv()
        except (EOFError, OSError):
            self._received.pop(connection, None)
            self._selector.unregister(connection)  # it closes once no thread holds it
        return self._received.get(connection)
