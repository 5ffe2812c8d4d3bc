"""The table: final score, area under the curve and time to a score, for each run and each group."""

import numpy as np
import pandas as pd

from GA3C_A4C.analysis.curves import Curve
from GA3C_A4C.analysis.groups import Panels
from GA3C_A4C.analysis.intervals import mean_interval
from GA3C_A4C.settings.types import AUTO

MEASURES = ("final", "area", "time_to_target")


def measure_runs(panels: Panels, target: float) -> pd.DataFrame:
    rows = []
    for game, groups in panels.items():
        curves = [curve for members in groups.values() for curve in members]
        start, end = max(curve.x[0] for curve in curves), min(curve.x[-1] for curve in curves)
        own = [curve.run.record["TARGET_SCORE"] for curve in curves if curve.run.record]
        fallbacks = [score for score in own if score is not None] or [curve.y[-1] for curve in curves]
        goal = min(fallbacks) if target == AUTO else target
        for label, members in groups.items():
            rows += [
                {
                    "game": game,
                    "group": label,
                    "run": str(curve.run.path),
                    "seed": curve.run.record and curve.run.record["SEED"],
                    "end": curve.x[-1],
                    "final": curve.y[-1],
                    "area": _mean_height(curve, start, end),
                    "area_from": start,
                    "area_to": end,
                    "target": goal,
                    "time_to_target": _time_to(curve, goal),
                }
                for curve in members
            ]
    return pd.DataFrame(rows).astype({"seed": "Int64"})


def summarise(runs: pd.DataFrame) -> pd.DataFrame:
    """A mean is empty if one of its runs lacks the measure: leaving that run out would flatter the group."""
    rows = []
    for (game, label), members in runs.groupby(["game", "group"], sort=False):
        row = {"game": game, "group": label, "runs": len(members), "shortest": members["end"].min()}
        row |= {"longest": members["end"].max(), **members[["area_from", "area_to", "target"]].iloc[0]}
        row["reached"] = members["time_to_target"].count()
        values = members[list(MEASURES)].to_numpy(float)
        lows, highs = np.where(np.isnan(values).any(axis=0), np.nan, mean_interval(np.nan_to_num(values)))
        for name, mean, low, high in zip(MEASURES, values.mean(axis=0), lows, highs, strict=True):
            row |= {name: mean, f"{name}_low": low, f"{name}_high": high}
        rows.append(row)
    return pd.DataFrame(rows)


def as_markdown(groups: pd.DataFrame, x: str) -> str:
    def cell(row: pd.Series, name: str) -> str:
        interval = f" [{_number(row[f'{name}_low'])}, {_number(row[f'{name}_high'])}]" if row["runs"] > 1 else ""
        return "-" if np.isnan(row[name]) else _number(row[name]) + interval

    sections = []
    for game, rows in groups.groupby("game", sort=False):
        first = rows.iloc[0]
        table = pd.DataFrame(
            {
                "Group": row["group"].replace("|", "\\|"),
                "Runs": row["runs"],
                x.capitalize(): " to ".join(dict.fromkeys(map(_number, (row["shortest"], row["longest"])))),
                "Final": cell(row, "final"),
                f"Area up to {_number(first['area_to'])}": cell(row, "area"),
                f"{x.capitalize()} to {_number(first['target'])}": cell(row, "time_to_target")
                if row["reached"] == row["runs"]
                else f"reached by {row['reached']} of {row['runs']}",
            }
            for _, row in rows.iterrows()
        )
        sections.append(f"## {game}\n\n{table.to_markdown(index=False, disable_numparse=True)}\n")
    return "\n".join([*sections, "Means over runs, with 95% bootstrap intervals. Area is the curve's mean height.\n"])


def _mean_height(curve: Curve, start: float, end: float) -> float:
    if start >= end:
        return np.nan
    inside = (start < curve.x) & (curve.x < end)
    first, last = np.interp([start, end], curve.x, curve.y)
    return float(np.trapezoid(np.r_[first, curve.y[inside], last], np.r_[start, curve.x[inside], end])) / (end - start)


def _time_to(curve: Curve, target: float) -> float:
    """Only a full window counts, as in training."""
    reached = np.flatnonzero(curve.y[curve.window - 1 :] >= target - 1e-9)  # a rolling sum gathers rounding errors
    return curve.x[curve.window - 1 + reached[0]] if len(reached) else np.nan


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
