"""The look of every figure, and the learning curves."""

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

from GA3C_A4C.analysis.curves import Curve
from GA3C_A4C.analysis.groups import Panels
from GA3C_A4C.analysis.intervals import mean_interval

STYLE: dict = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3
    "text.parse_math": False,  # labels hold the user's text
}
COLOURS = ("#D55E00", "#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#000000", "#999999")  # Okabe and Ito's
DASHES = ("-", "--", ":", "-.")
PANEL_INCHES = (3.6, 2.6)
POINTS = 400


def learning_curves(panels: Panels, x_label: str, y_label: str, family: Sequence[str] = ()) -> Figure:
    """Figures of one `family` of labels give each the same colour, whichever of them they show."""
    labels = list(dict.fromkeys(label for groups in panels.values() for label in groups))
    styles = {
        label: {"color": COLOURS[i % len(COLOURS)], "linestyle": DASHES[i // len(COLOURS) % len(DASHES)]}
        for i, label in enumerate(family or labels)
    }
    handles = [Line2D([], [], label=_legend_text(label, panels), **styles[label]) for label in labels]  # type: ignore[arg-type]
    if any(curve.switch is not None for groups in panels.values() for curves in groups.values() for curve in curves):
        handles.append(Line2D([], [], color="k", marker="D", markerfacecolor="w", linestyle="", label="du to iu"))

    columns = math.ceil(math.sqrt(len(panels))) if len(panels) > 3 else len(panels)
    rows, width = math.ceil(len(panels) / columns), max(5, PANEL_INCHES[0] * columns)
    lines = [str(handle.get_label()).splitlines() for handle in handles]
    legend_columns = max(1, int(width / (0.6 + 0.07 * max(len(line) for entry in lines for line in entry))))
    legend_inches = 0.2 * math.ceil(sum(map(len, lines)) / legend_columns)
    figure = Figure((width, PANEL_INCHES[1] * rows + 0.3 + legend_inches), layout="constrained")
    for place, (game, groups) in enumerate(panels.items(), 1):
        axes = figure.add_subplot(rows, columns, place, title=game, xlabel=x_label, ylabel=y_label)
        for label, curves in groups.items():
            _draw_group(axes, curves, styles[label])
        axes.set_xlim(left=0)
        axes.grid(alpha=0.25, linewidth=0.5)
        if axes.get_xlim()[1] >= 10_000:
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    figure.legend(handles=handles, loc="outside lower center", ncols=legend_columns)
    return figure


def save(figure: Figure, stem: Path) -> list[Path]:
    paths = [stem.with_name(f"{stem.name}.{kind}") for kind in ("png", "pdf")]
    for path in paths:
        figure.savefig(path, dpi=200)
        figure.set_layout_engine("none")  # the second file keeps the layout of the first
    return paths


def _draw_group(axes: Axes, curves: Sequence[Curve], style: dict) -> None:
    """The mean and its band where every seed has data. Past the shortest, the others go on as thin lines."""
    start, end = max(curve.x[0] for curve in curves), min(curve.x[-1] for curve in curves)
    for curve in curves:
        if curve.x[-1] > end or start > end:
            x = np.linspace(curve.x[0] if start > end else end, curve.x[-1], POINTS)
            axes.plot(x, np.interp(x, curve.x, curve.y), linewidth=0.5, alpha=0.6, **style)
    if start > end:
        return
    x = np.linspace(start, end, POINTS)
    seeds = np.array([np.interp(x, curve.x, curve.y) for curve in curves])  # [seeds, points]
    axes.plot(x, seeds.mean(axis=0), linewidth=1.3, marker="o" if start == end else "", **style)
    if len(curves) > 1:
        axes.fill_between(x, *mean_interval(seeds), color=style["color"], alpha=0.18, linewidth=0)
    switches = [curve.switch for curve in curves if curve.switch is not None]
    if switches and start <= (switch := np.mean(switches)) <= end:
        height = np.interp(switch, x, seeds.mean(axis=0))
        axes.plot(switch, height, "D", color=style["color"], markerfacecolor="w", markersize=5, zorder=3)


def _legend_text(label: str, panels: Panels) -> str:
    counts = sorted({len(groups[label]) for groups in panels.values() if label in groups})
    runs = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
    return textwrap.fill(f"{label} (n = {runs})", 56)
