"""A process that plays some of the games. It never imports TensorFlow."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnProcess
from types import ModuleType
from typing import NamedTuple

import cv2
import numpy as np

from GA3C_A4C.Environment import make_environment
from GA3C_A4C.errors import RunError, describe_with_place
from GA3C_A4C.Experience import Experience, Order, Request
from GA3C_A4C.games import registrations
from GA3C_A4C.Player import Player
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.shared_memory import SharedArray
from GA3C_A4C.signals import STOP_SIGNALS

NOT_FINITE = 3  # the exit status for a game's NaN, which a restart would only hide
NICENESS = 10  # the server goes first: it is what every game waits for

# What the server can read of an agent, even of one that is dead or stuck.
VITALS = np.dtype([("turns", np.int64), ("waiting", np.bool_), ("last_words", "S1000")], align=True)


class Group(NamedTuple):
    """Games that ask for their predictions together."""

    number: int
    games: Sequence[int]
    connection: Connection


class ProcessAgent(SpawnProcess):
    def __init__(
        self, setup: Setup, experience: Experience, groups: list[Group], vitals: SharedArray, number: int, salt: int
    ) -> None:
        """`salt` gives a resumed or restarted agent new games."""
        super().__init__(name=f"agent {number}")
        self._setup, self._experience, self._groups = setup, experience, groups
        self._vitals, self._number, self._salt = vitals, number, salt
        self._registration = registrations.pack(setup.config.GAME)

    def start(self) -> None:
        # The child inherits the mask, so that a Ctrl-C during its start-up cannot interrupt it.
        resource_tracker.ensure_running()  # its first call would undo the mask
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        # It would also run the caller's script again, with its imports and its call of train.
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            with _one_blas_thread():
                super().start()
        finally:
            sys.modules["__main__"] = main
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        for group in self._groups:
            group.connection.close()

    def run(self) -> None:
        for number in STOP_SIGNALS:  # the server decides when to stop, after it has saved
            signal.signal(number, lambda *_: None)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        threading.Thread(target=_end_with_server, daemon=True).start()
        cv2.setNumThreads(1)
        os.nice(NICENESS)
        try:
            with ExitStack() as games:
                self._play(games)
        except Exception as error:
            self._vitals.array["last_words"][self._number] = describe_with_place(error).encode(errors="replace")
            os._exit(NOT_FINITE if isinstance(error, RunError) else 1)

    def _play(self, games: ExitStack) -> None:
        turns, waiting, me = self._vitals.array["turns"], self._vitals.array["waiting"], self._number
        config = self._setup.config
        registrations.unpack(self._registration)
        players: dict[int, Player] = {}
        requests = [Request(group.number) for group in self._groups]
        for group, request in zip(self._groups, requests, strict=True):
            for game in group.games:
                seed = int(np.random.default_rng([config.SEED, self._salt, game]).integers(2**31))
                environment = games.enter_context(closing(make_environment(config, seed)))
                players[game] = Player(self._setup, environment, self._experience, game)
                players[game].start_game(request)
                turns[me] += 1
        # Only now, since the run's clock starts with the first request, and loading many games takes seconds.
        if not all(map(self._send, self._groups, requests)):
            return

        while True:
            for group in self._groups:  # one group plays while the other's request is served
                waiting[me] = True
                try:
                    order: Order = group.connection.recv()
                except (EOFError, ConnectionError):
                    return
                waiting[me] = False
                request = Request(group.number)
                for game in group.games:
                    players[game].play(order, request)
                    turns[me] += 1
                if not self._send(group, request):
                    return

    def _send(self, group: Group, request: Request) -> bool:
        """False once the server has hung up."""
        self._vitals.array["waiting"][self._number] = True
        try:
            group.connection.send(request)
        except ConnectionError:
            return False
        self._vitals.array["waiting"][self._number] = False
        return True


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """For children only: under the Python interface, this process's environment is the caller's."""
    is_chosen = "OPENBLAS_NUM_THREADS" in os.environ
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        yield
    finally:
        if not is_chosen:
            del os.environ["OPENBLAS_NUM_THREADS"]


def _end_with_server() -> None:
    """Ends an agent whose server was killed, even while its game is stuck."""
    if server := multiprocessing.parent_process():
        server.join()
        os._exit(1)
