"""Copies an experiment's finished runs into results/NAME, thinned and without checkpoints.

From the checkout: PYTHONPATH=. .venv/bin/python results/publish.py runs/NAME results/NAME
"""

import argparse
import json
import math
import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from GA3C_A4C.analysis.tables import read_table
from GA3C_A4C.runs.files import write_json
from GA3C_A4C.runs.folder import RunFolder

BLOCKS = (1, 2, 5, 10, 20, 50, 100)  # each divides the window of 100, so a curve is exact at their ends
MOST_ROWS = {"episodes": 400, "metrics": 100, "actions": 120}
FEWEST_STAGES = 5
TOTALS = dict.fromkeys(("steps", "updates", "seconds"), "last")
MOMENTARY = {*TOTALS, "episodes", "update_mode", "score", "beta", "epsilon", "learning_rate"}


def thin_episodes(table: pd.DataFrame) -> pd.DataFrame:
    """Blocks are counted from the end, so that the final score is exact too."""
    size = next((size for size in BLOCKS if len(table) <= size * MOST_ROWS["episodes"]), BLOCKS[-1])
    blocks = table.groupby((np.arange(len(table)) - len(table)) // size)
    return blocks.agg({"episode": "last", **TOTALS, "score": "mean"}).assign(games=blocks.size())


def thin_metrics(table: pd.DataFrame) -> pd.DataFrame:
    """Blocks are averaged, since one row's noise can hide the sign of the mean advantage. None spans the switch."""
    modes = table["update_mode"]
    ends_block = np.arange(len(table))[::-1] % math.ceil(len(table) / MOST_ROWS["metrics"]) == 0
    ends_block = ends_block | ~modes.duplicated(keep="first") | ~modes.duplicated(keep="last")
    blocks = table.groupby(ends_block.shift(fill_value=False).cumsum())
    return blocks.agg({column: "last" if column in MOMENTARY else "mean" for column in table})


def thin_actions(table: pd.DataFrame) -> pd.DataFrame:
    stages = FEWEST_STAGES * max(1, MOST_ROWS["actions"] // FEWEST_STAGES // table["action"].nunique())
    stage = np.ceil(table["steps"] / table["steps"].max() * stages)
    ends = table.groupby(stage)[[*TOTALS, "episodes"]].transform("last")
    return table.assign(**ends).groupby([*ends, "action", "length"], as_index=False)["count"].sum()


def publish(run: RunFolder, copy: Path) -> None:
    copy.mkdir(parents=True, exist_ok=True)
    for name, thin in {"episodes": thin_episodes, "metrics": thin_metrics, "actions": thin_actions}.items():
        thin(read_table(run, name)).to_csv(copy / f"{name}.csv", index=False, float_format="%.5g")
    shutil.copy(run.path / "evals.csv", copy)
    write_json(copy / "config.json", json.loads((run.path / "config.json").read_bytes()) | {"RUN_DIR": str(copy)})
    shutil.copy(run.path / "summary.json", copy)  # last, since it marks the run as finished


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("destination", type=Path)
    arguments = parser.parse_args()
    for config in sorted(arguments.source.glob("*/config.json")):
        run, copy = RunFolder(config.parent), arguments.destination / config.parent.name
        if run.is_finished() and not RunFolder(copy).is_finished():
            publish(run, copy)
            print(f"Wrote {copy}")


if __name__ == "__main__":
    main()
