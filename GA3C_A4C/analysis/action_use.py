"""Which meta-actions were chosen in each stage of training, as in the A4C paper's figure 2."""

import textwrap
from collections.abc import Sequence

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from GA3C_A4C.analysis.curves import Run, x_values
from GA3C_A4C.analysis.groups import Panels
from GA3C_A4C.analysis.tables import read_table
from GA3C_A4C.runs.folder import RunFolder

STAGES = 5
MOST_ACTIONS_SHOWN = 7
MOST_GROUPS_SHOWN = 16


def shares_by_stage(runs: Sequence[Run], x: str) -> pd.DataFrame:
    """A row per (length, action), and a column per fifth of a run along `x`. The mean over the runs."""
    shares = []
    for run in runs:
        table = read_table(RunFolder(run.path), "actions")
        counts = table.assign(x=x_values(table, x)).pivot_table("count", "x", ["length", "action"], "sum", fill_value=0)
        if counts.empty:
            continue
        bounds, ends = np.linspace(0, counts.index[-1], STAGES + 1), [0, *counts.index]
        so_far = np.pad(counts.to_numpy().cumsum(axis=0), ((1, 0), (0, 0)))  # [rows, actions]
        chosen = np.diff([np.interp(bounds, ends, column) for column in so_far.T])
        shares.append(pd.DataFrame(chosen / np.maximum(chosen.sum(axis=0), 1e-9), counts.columns))
    return pd.concat(shares).groupby(level=[0, 1]).sum() / len(shares) if shares else pd.DataFrame()


def action_use(panels: Panels, x: str) -> Figure | None:
    """None if no run has meta-actions."""
    groups = [
        (f"{game}, {label}", [curve.run for curve in curves])
        for game, labelled in panels.items()
        for label, curves in labelled.items()
        if (record := curves[0].run.record) and record["UPDATE_MODE"] != "off"
    ]
    shares = {title: shares_by_stage(runs, x) for title, runs in groups[:MOST_GROUPS_SHOWN]}
    if not (shares := {title: table for title, table in shares.items() if not table.empty}):
        return None

    # Fixed margins: a layout engine would measure every label of every panel, for seconds.
    height = 2.5 * len(shares) + 0.5
    figure, colours = Figure((7.2, height)), matplotlib.colormaps["viridis"](np.linspace(0.9, 0, STAGES))
    margins = {"left": 0.1, "right": 0.98, "top": 1 - 0.8 / height, "bottom": 0.9 / height, "hspace": 1.1}
    grid = figure.subplots(len(shares), 2, squeeze=False, width_ratios=(4, 1), gridspec_kw=margins)
    for (by_action, by_length), (title, table) in zip(grid, shares.items(), strict=True):
        most_used = table.loc[table.sum(axis=1).nlargest(MOST_ACTIONS_SHOWN).index].sort_index().droplevel(0)
        for axes, bars in ((by_action, most_used), (by_length, table.groupby(level=0).sum().rename(index=int))):
            places = np.arange(len(bars))[:, None] + (np.arange(STAGES) - STAGES // 2) * 0.16
            axes.bar(places.ravel(), bars.to_numpy().ravel(), 0.16, color=np.tile(colours, (len(bars), 1)))
            axes.set_xticks(
                range(len(bars)), [str(name).replace("+", "+\n") if len(str(name)) > 7 else name for name in bars.index]
            )
            axes.tick_params(axis="x", labelsize=6.5 if len(bars) > 6 else 9)
        by_action.set_title(textwrap.fill(title, 75), loc="left", fontsize=9)
        shown = (
            f"The {len(most_used)} most used of {len(table):,} meta-actions"
            if len(table) > len(most_used)
            else "Meta-action"
        )
        by_action.set(xlabel=shown, ylabel="Share of decisions")
        by_length.set(xlabel="Length", ylim=(0, 1))
    handles = [Patch(color=colour, label=f"{stage}") for stage, colour in enumerate(colours, 1)]
    omitted = f"; the first {MOST_GROUPS_SHOWN} of {len(groups)} groups" if len(groups) > MOST_GROUPS_SHOWN else ""
    figure.legend(
        handles=handles, loc="upper center", ncols=STAGES, title=f"Stage: fifths of the {x}{omitted}", borderaxespad=0
    )
    return figure
