"""The reproduce command: a named sweep, and its figures."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from GA3C_A4C import hardware
from GA3C_A4C.analysis.curves import Run, find_runs
from GA3C_A4C.analysis.groups import Panels
from GA3C_A4C.analysis.plot import draw, read_curves
from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError, suggest
from GA3C_A4C.experiments import grid, sweep
from GA3C_A4C.experiments.catalogue import EXPERIMENTS, Chart, Experiment, Scale
from GA3C_A4C.experiments.sweep_plan import as_folder_name, plan
from GA3C_A4C.games.names import find_game
from GA3C_A4C.runs.checkpoints import Checkpoints
from GA3C_A4C.runs.display import say
from GA3C_A4C.runs.files import user_path
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.options import ReproduceOptions
from GA3C_A4C.settings.scope import MACHINE
from GA3C_A4C.settings.types import AUTO

MAY_CHANGE = {"STEPS", "SEED", "GAME", *MACHINE}


def list_experiments() -> None:
    for name, experiment in EXPERIMENTS.items():
        runs, scale = len(configs(experiment, experiment.scale, {})), experiment.scale
        budget = f"{scale.episodes:,} episodes" if scale.episodes else f"{scale.steps:,} steps"
        say(f"{name:<16}{experiment.title}\n{'':<16}{runs} runs of {budget}: {_time(experiment, runs * scale.steps)}")


def reproduce(name: str, options: ReproduceOptions, typed: dict[str, Any]) -> Path:
    if not (experiment := EXPERIMENTS.get(name := name.lower().replace("_", "-"))):
        hint = suggest(name, EXPERIMENTS) or f"; there are {', '.join(EXPERIMENTS)}"
        raise UsageError(f"no experiment '{name}'{hint}")
    for setting in sorted(typed.keys() - MAY_CHANGE):
        raise UsageError(f"{setting} would make it another experiment: change STEPS, SEED or GAME, or use sweep")
    scale = experiment.full_scale if options.FULL_SCALE else experiment.scale
    if "STEPS" in typed:
        scale = Scale(_steps(typed["STEPS"]), scale.seeds)
    folder = options.RUN_DIR
    if folder == AUTO:
        folder = f"runs/{name}" + ("" if scale == experiment.scale else f"-{scale.steps}")

    if not options.PLOT_ONLY:
        path, setups = plan(configs(experiment, scale, typed), folder)
        to_do = [run for setup in setups if not (run := RunFolder(setup.config.RUN_DIR)).is_finished()]
        steps_left = sum(max(0, scale.steps - Checkpoints(run.path).saved_steps()) for run in to_do)
        say(experiment.title + (f"\nExpected time: {_time(experiment, steps_left)}" if to_do else ""))
        if not sweep.carry_out(path, setups, options):
            return path
    _draw(experiment, user_path(folder))
    return user_path(folder)


def configs(experiment: Experiment, scale: Scale, typed: dict[str, Any]) -> dict[str, Config]:
    """The runs by name, seed by seed, so that an unfinished experiment already compares its arms."""
    budget = {"EPISODES": scale.episodes} if scale.episodes else {"STEPS": scale.steps}
    seeds = grid.values("SEED", typed.get("SEED", range(1, scale.seeds + 1)))
    spellings = grid.values("GAME", typed.get("GAME", experiment.games))  # an Atari id also sets sticky actions
    games = {find_game(str(spelling).strip()).id: spelling for spelling in spellings}
    grid.check_size(len(seeds) * len(games) * len(experiment.arms))
    runs = {}
    for seed in seeds:
        for game, spelling in games.items():
            for arm in experiment.games.get(game) or experiment.arms:
                config = Config.of(experiment.arms[arm] | typed | budget | {"GAME": spelling, "SEED": seed})
                if config.SEED == AUTO:
                    raise UsageError("SEED=auto: an experiment's seeds are numbers, such as SEED=1,2,3")
                runs[_run_name(game, arm, config.SEED)] = config
    return runs


def _steps(typed: Any) -> int:
    if not isinstance(steps := Config.of({"STEPS": typed}).STEPS, int):
        raise UsageError(f"STEPS={typed}: should be a number")
    return steps


def _time(experiment: Experiment, steps: int) -> str:
    core_hours, cores = steps / experiment.steps_per_core_second / 3600, hardware.cores()
    hours = core_hours / cores
    here = f"{hours:,.1f} hours" if hours >= 1.5 else f"{max(1, hours * 60):.0f} min"
    return f"about {here} on {cores} core{'s' * (cores > 1)} without a GPU ({core_hours:,.2f} core-hours)"


def _draw(experiment: Experiment, folder: Path) -> None:
    """Shows all the experiment's runs in the folder, whichever command made them."""
    runs = find_runs([folder])
    charts = [(chart, arms) for chart in experiment.charts if (arms := _arms_of_runs(chart, experiment, runs))]
    if not charts:
        raise UsageError(f"{folder} holds no run of this experiment yet")
    for chart, arms in charts:
        panels: Panels = defaultdict(lambda: defaultdict(list))
        for curve in read_curves(list(arms), chart.options):
            panels[curve.run.game][arms[curve.run]].append(curve)
        draw(panels, chart.options, folder / chart.name, folder / f"{chart.name}-actions", list(experiment.arms))


def _arms_of_runs(chart: Chart, experiment: Experiment, runs: list[Run]) -> dict[Run, str]:
    """The chart's runs that have begun, each with its arm, in the order of the arms."""
    return {
        run: arm
        for arm in chart.arms or experiment.arms
        for run in runs
        if run.record
        and run.path.name == _run_name(run.game, arm, run.record["SEED"])
        and (run.game == chart.game if chart.game else not experiment.games.get(run.game))
        and RunFolder(run.path).has_logs()
    }


def _run_name(game: str, arm: str, seed: int) -> str:
    return as_folder_name(f"{game},{arm},seed{seed}")
