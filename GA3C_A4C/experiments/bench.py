"""The benchmark. Machines differ and are noisy, so it gives ratios within one run."""

from statistics import median
from typing import Any

from GA3C_A4C import hardware
from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.experiments.measure import Measurement, bare_emulator, import_seconds, measure_run, medians
from GA3C_A4C.settings.options import BenchOptions
from GA3C_A4C.settings.resolution import resolve

SHORTEST_MINUTES = 0.15  # the warm-up and one row of metrics, with time to spare
FREE_GAME = "GA3C_A4C.experiments.free_game:Free-v0"

# The work on which the peers are raced too.
SAME_WORK: dict[str, Any] = {"AGENTS": 64, "TIME_MAX": 16, "TRAINING_MIN_BATCH_SIZE": 128, "PRECISION": "auto"}
CASES: dict[str, dict[str, Any]] = {
    "paper": {"UPDATE_MODE": "off"},
    "off": SAME_WORK | {"UPDATE_MODE": "off"},
    "du": SAME_WORK | {"UPDATE_MODE": "du"},
    "iu": SAME_WORK | {"UPDATE_MODE": "iu"},
    "float32": SAME_WORK | {"UPDATE_MODE": "off", "PRECISION": "float32"},
    "quantile": SAME_WORK | {"UPDATE_MODE": "off", "CRITIC": "quantile"},
    "32-games": SAME_WORK | {"UPDATE_MODE": "off", "AGENTS": 32},
    "320-games": SAME_WORK | {"UPDATE_MODE": "off", "AGENTS": 320},
    "fast": {"PRESET": "fast"},
    "free-game": SAME_WORK | {"UPDATE_MODE": "off", "GAME": FREE_GAME, "AGENTS": 256},
}
HEADER = """
Costs are µs per step. Emulator is its cost when bare; preprocess is the rest of the agents' CPU time.
Python is the server's CPU time outside the network: a million over it is about the most steps/s with any GPU.

case        steps/s  of bare | emulator preprocess predict update   idle | Python | memory MB  start-up s"""


def bench(options: BenchOptions, typed: dict[str, Any]) -> None:
    """Every case gets the `typed` settings."""
    names, repeats = [name.strip().lower() for name in (options.CASES or ",".join(CASES)).split(",")], options.REPEATS
    if unknown := [name for name in names if name not in CASES]:
        raise UsageError(f"CASES: no case '{unknown[0]}'; there are {', '.join(CASES)}")
    common = {"MINUTES": 0.2} | typed
    cases = {name: CASES[name] | common | ({"GAME": FREE_GAME} if name == "free-game" else {}) for name in names}
    for settings in cases.values():
        resolve(Config.of(settings))
    setup = resolve(Config.of(common))
    if not setup.game.is_atari:
        raise UsageError(f"bench compares with the bare Atari emulator, and {setup.config.GAME} does not run on it")
    if (setup.config.MINUTES or 0) < SHORTEST_MINUTES:
        raise UsageError(f"MINUTES={setup.config.MINUTES} is too short to measure: use {SHORTEST_MINUTES} or more")

    print(f"{setup.config.GAME} on {hardware.cores()} cores, medians of {repeats}; keep the machine idle", flush=True)
    bare = median(bare_emulator(setup.config) for _ in range(repeats))
    print(f"Bare emulator: {bare:,.0f} steps/s")
    print(f"import tensorflow: {median(import_seconds() for _ in range(repeats)):.1f} s")
    print(HEADER, flush=True)
    for name, settings in cases.items():
        result = medians([measure_run(settings) for _ in range(repeats)])
        print(_row(name, result, None if name == "free-game" else bare), flush=True)


def _row(name: str, run: Measurement, bare: float | None) -> str:
    emulator, share = (hardware.cores() * 1e6 / bare, f"{run.steps_per_s / bare:.2f}") if bare else (0, "")
    return (
        f"{name:<10} {run.steps_per_s:8,.0f} {share:>8} | {emulator:8.0f} {run.agents - emulator:10.0f} "
        f"{run.predicting:7.0f} {run.training:6.0f} {run.idle:6.0f} | {run.server_python:6.1f} | "
        f"{run.memory_mb:9,.0f} {run.start_up_seconds:11.1f}"
    )
