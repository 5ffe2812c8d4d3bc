"""One run in this process, from its first line to its last."""

from pathlib import Path

from GA3C_A4C.runs.display import format_score, say
from GA3C_A4C.Server import Server
from GA3C_A4C.settings.continuation import resume_command
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.settings.scope import imports
from GA3C_A4C.signals import deferred_stop_signals


def train(setup: Setup) -> Path:
    with deferred_stop_signals() as received:
        server = Server(setup, interrupted=lambda: bool(received))
        summary = server.run()
        say(
            f"Stopped ({summary['stop_reason']}) and saved after {summary['steps']:,} steps and "
            f"{summary['episodes']:,} episodes: score {format_score(summary['score'])}, "
            f"{summary['steps_per_s']:,.0f} steps/s"
        )
        if summary["stop_reason"] == "signal":
            say(f"To continue: {resume_command(server.folder.path, imports(setup.config))}")
    return server.folder.path
