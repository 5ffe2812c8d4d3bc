"""The command line."""

import os
import shlex
import signal
from collections.abc import Callable
from typing import TYPE_CHECKING

from GA3C_A4C import __version__
from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError, suggest
from GA3C_A4C.settings.arguments import parse, settings_help

if TYPE_CHECKING:  # the commands import what they need, so that --help and typing mistakes answer at once
    from GA3C_A4C.settings.resolution import Setup

PROGRAM = shlex.quote(os.environ.get("A4C_COMMAND", "a4c"))
USAGE = f"""GA3C-A4C {__version__}: reinforcement learning with anticipatory actions.

Commands:
  {PROGRAM} [KEY=VALUE ...]
      Train. For example: GAME=SpaceInvaders UPDATE_MODE=switch
  {PROGRAM} resume RUN [KEY=VALUE ...]
      Continue the run in the folder RUN. Its budget and machine settings may change: STEPS=2e7
  {PROGRAM} bench [CASES=off,du,iu] [REPEATS=3] [KEY=VALUE ...]
      Measure speed, memory and start-up on this machine, against the bare emulator. About three minutes.
  ./run.sh test
      Run the tests, in a checkout.

Settings, with their defaults from Config.py:"""


def run(words: list[str]) -> None:
    if {"--help", "-h"} & set(words) or words[:1] == ["help"]:
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # --help | head
        print(USAGE, settings_help(), sep="\n")
    elif words == ["--version"]:
        print(__version__)
    elif not words or "=" in words[0]:
        train(words)
    elif command := COMMANDS.get(words[0].lower()):
        command(words[1:])
    else:
        raise UsageError(f"'{words[0]}' is neither a command nor KEY=VALUE{suggest(words[0], COMMANDS)}")


def train(words: list[str]) -> None:
    given = Config.of(parse(words))

    from GA3C_A4C.settings import continuation

    _serve(continuation.start_or_continue(given))


def resume(words: list[str]) -> None:
    if not words:
        raise UsageError(f"resume needs a run's folder: {PROGRAM} resume RUN")

    from GA3C_A4C.settings import continuation

    _serve(continuation.resume(words[0], parse(words[1:])))


def bench(words: list[str]) -> None:
    from GA3C_A4C.experiments import bench

    bench.bench(parse(words))


COMMANDS: dict[str, Callable[[list[str]], None]] = {"train": train, "resume": resume, "bench": bench}


def _serve(setup: "Setup") -> None:
    from GA3C_A4C.ProcessAgent import STOP_SIGNALS
    from GA3C_A4C.runs.display import format_score, say
    from GA3C_A4C.Server import Server

    server = Server(setup)
    received: list[int] = []

    def interrupt(number: int, _frame: object) -> None:
        received.append(number)
        server.interrupt()

    for number in STOP_SIGNALS:
        if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN):  # nohup
            signal.signal(number, interrupt)
    summary = server.run()

    say(
        f"Stopped ({summary['stop_reason']}) and saved after {summary['steps']:,} steps and {summary['episodes']:,} "
        f"episodes: score {format_score(summary['score'])}, {summary['steps_per_s']:,.0f} steps/s"
    )
    if summary["stop_reason"] == "signal":
        game = [f"GAME={setup.config.GAME}"] if ":" in setup.config.GAME else []
        say(f"To continue: {PROGRAM} {shlex.join(['resume', str(server.folder.path), *game])}")
        signal.signal(received[0], signal.SIG_DFL)
        signal.raise_signal(received[0])  # so that a shell's loop or a scheduler sees why
