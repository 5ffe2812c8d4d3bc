"""The set-up of a run that is there already: its stored settings, with the few that may change."""

import shlex
from dataclasses import replace
from pathlib import Path
from typing import Any

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.arguments import PROGRAM, spell
from GA3C_A4C.settings.resolution import Setup, complete, refuse_unused, resolve
from GA3C_A4C.settings.scope import BUDGET, MACHINE, REPORTING, imports
from GA3C_A4C.settings.types import AUTO


def start_or_continue(given: Config) -> Setup:
    """A new run, or the one in RUN_DIR if it was started with the same settings, as by a requeued job."""
    setup = resolve(given)
    folder = RunFolder(setup.config.RUN_DIR)
    if not folder.holds_run():
        return setup
    stored = folder.read_config()
    if given.SEED == AUTO:
        setup = replace(setup, config=setup.config.model_copy(update={"SEED": stored.SEED}))
    refuse_other_run(folder, stored, setup, ignored=MACHINE | REPORTING)
    return setup


def refuse_other_run(folder: RunFolder, stored: Config, setup: Setup, ignored: set[str]) -> None:
    ignored = ignored | setup.unused.keys()
    for name, value in setup.config:
        if name not in ignored and value != getattr(stored, name):
            raise UsageError(
                f"{folder.path} holds a run with {spell(name, getattr(stored, name))}, not {spell(name, value)}: "
                "choose another RUN_DIR, or continue it with the resume command"
            )


def resume(path: str | Path, changes: dict[str, Any]) -> Setup:
    may_change = (BUDGET | MACHINE | REPORTING) - {"RUN_DIR"}
    return reopen(RunFolder(path), changes, may_change, "the budget, the machine's settings and reporting")


def reopen(folder: RunFolder, changes: dict[str, Any], may_change: set[str], described: str) -> Setup:
    stored = folder.read_config()
    changed = Config.of(dict(stored) | changes)
    typed = {name: getattr(changed, name) for name in changes}
    refuse_imports(stored, typed)
    for name, value in typed.items():
        if name not in may_change | imports(stored).keys() and value != getattr(stored, name):
            raise UsageError(f"{name} cannot change once a run has begun; only {described} can")
    setup = complete(changed.model_copy(update={"RUN_DIR": str(folder.path)}))
    refuse_unused(typed, setup)
    return setup


def refuse_imports(stored: Config, typed: dict[str, Any]) -> None:
    for name, value in imports(stored).items():
        given = str(typed.get(name))
        # A torso may move, such as from a notebook to a module.
        has_moved = name == "NETWORK" and given.partition(":")[1:] == value.partition(":")[1:]
        if given != value and not has_moved:
            raise UsageError(f"this run imports a module: add {spell(name, value)} to allow that")


def resume_command(path: Path, settings: dict[str, Any]) -> str:
    return f"{PROGRAM} {shlex.join(['resume', str(path), *(spell(*setting) for setting in settings.items())])}"
