"""The eval command."""

import csv
from importlib import resources
from pathlib import Path
from statistics import fmean, median, pstdev
from typing import Any

import numpy as np

from GA3C_A4C.Config import Config
from GA3C_A4C.Evaluator import Evaluator
from GA3C_A4C.experiments.trained import MAY_CHANGE, TrainedAgent
from GA3C_A4C.runs.display import progress_bar, say
from GA3C_A4C.runs.files import write_json
from GA3C_A4C.settings.options import EvalOptions

USUAL_CAP = 108_000  # frames, under which the references were scored


def evaluate(run: str | Path, options: EvalOptions, changes: dict[str, Any]) -> dict[str, Any]:
    agent = TrainedAgent(run, options.CHECKPOINT, changes)
    with Evaluator(agent.setup, options.EPISODES, options.GREEDY, options.SEED) as evaluator:
        learner = agent.start_learner()
        with progress_bar(options.EPISODES, "{n}/{total} games") as bar:

            def show(finished: int) -> bool:
                bar.update(finished - bar.n)
                return True

            episodes = evaluator.play(learner, show) or []

    from GA3C_A4C.analysis.intervals import mean_interval  # after TensorFlow, which would load all of SciPy with it

    config, scores = learner.config, [episode.score for episode in episodes]
    result = {
        "mean": fmean(scores),
        "interval_95": mean_interval(np.array(scores)).tolist() if len(scores) > 1 else None,
        "std": pstdev(scores),
        "median": median(scores),
        "human_normalised": human_normalised(fmean(scores), config),
        "capped": sum(episode.capped for episode in episodes),
        "game": config.GAME,
        "checkpoint": agent.checkpoint_name,
        "steps": agent.checkpoint.counters["steps"],
        **{name.lower(): getattr(options, name) for name in ("EPISODES", "GREEDY", "SEED")},
        "settings": {name: getattr(config, name) for name in sorted(MAY_CHANGE - agent.setup.unused.keys())},
        "scores": scores,
        "lengths": [episode.length for episode in episodes],
    }
    _report(result)
    write_json(agent.folder.path / "eval.json", result)
    say(f"Wrote {agent.folder.path / 'eval.json'}")
    return result


def human_normalised(score: float, config: Config) -> float | None:
    """0 is random play and 1 a human's, where those are known."""
    if config.GAME_KWARGS.get("mode") or config.GAME_KWARGS.get("difficulty") or config.MAX_FRAMES < USUAL_CAP:
        return None
    table = resources.files("GA3C_A4C.games").joinpath("atari_57.csv").read_text()
    for row in csv.DictReader(table.splitlines()):
        if row["game"] == config.GAME:
            return (score - float(row["random"])) / (float(row["human"]) - float(row["random"]))
    return None


def _report(result: dict[str, Any]) -> None:
    how = "greedy" if result["greedy"] else "sampled"
    say(f"{result['game']}, {result['episodes']:,} {how} games from {result['checkpoint']} (step {result['steps']:,})")
    interval = " (95% interval {:.2f} to {:.2f})".format(*result["interval_95"]) if result["interval_95"] else ""
    say(f"Score: {result['mean']:.2f}{interval}; lowest {min(result['scores']):g}, highest {max(result['scores']):g}")
    if result["human_normalised"] is not None:
        say(f"Human-normalised: {result['human_normalised']:.1%}")
    if result["capped"]:
        say(f"Capped by the time limit: {result['capped']:,} of {result['episodes']:,} games")
