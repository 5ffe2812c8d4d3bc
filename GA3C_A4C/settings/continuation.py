"""The set-up of a run that continues: its stored settings, with the few that may change."""

from dataclasses import replace
from typing import Any

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.arguments import spell
from GA3C_A4C.settings.resolution import Setup, complete, refuse_unused, resolve
from GA3C_A4C.settings.scope import BUDGET, MACHINE, REPORTING, unused_settings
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
    for name, value in setup.config:
        if name not in MACHINE | REPORTING and value != getattr(stored, name):
            raise UsageError(
                f"{folder.path} holds a run with {spell(name, getattr(stored, name))}, not {spell(name, value)}: "
                "choose another RUN_DIR, or continue it with the resume command"
            )
    return setup


def resume(path: str, changes: dict[str, Any]) -> Setup:
    folder = RunFolder(path)
    stored = folder.read_config()
    changed = Config.of(dict(stored) | changes)
    typed = {name: getattr(changed, name) for name in changes}
    if ":" in stored.GAME and typed.get("GAME") != stored.GAME:
        # A run folder is data. It alone must not decide what gets imported.
        raise UsageError(f"this run's game imports a module: add GAME={stored.GAME} to allow that")
    for name, value in typed.items():
        if name == "RUN_DIR" or (name not in BUDGET | MACHINE | REPORTING and value != getattr(stored, name)):
            raise UsageError(f"{name} cannot change in a resume; only the budget, the machine and reporting can")
    setup = complete(changed.model_copy(update={"RUN_DIR": path}))
    refuse_unused(typed, unused_settings(setup.config, setup.game), setup.config)
    return setup
