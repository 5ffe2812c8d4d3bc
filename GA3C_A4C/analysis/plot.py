"""The plot command."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib

from GA3C_A4C import hardware
from GA3C_A4C.analysis import figures, scores
from GA3C_A4C.analysis.action_use import action_use
from GA3C_A4C.analysis.curves import TABLE_OF_Y, Curve, Run, find_runs, read_curve
from GA3C_A4C.analysis.groups import Panels, group
from GA3C_A4C.errors import UsageError
from GA3C_A4C.runs.display import say
from GA3C_A4C.runs.files import user_path
from GA3C_A4C.settings.options import PlotOptions
from GA3C_A4C.settings.types import AUTO

GA3C_WINDOW = 100


def plot(places: Sequence[str | Path], options: PlotOptions) -> list[Path]:
    """Returns the files that it wrote."""
    paths = [user_path(place) for place in places]
    if not (runs := find_runs(paths)):
        raise UsageError(f"no run, and no results.txt of GA3C's, is in {', '.join(map(str, paths))}")
    panels = group(read_curves(runs, options))
    folder, prefix = _destination(paths, options)
    folder.mkdir(parents=True, exist_ok=True)
    stem, actions_stem = (folder / f"{prefix}{name}-{options.X}" for name in (options.Y.lower(), "actions"))
    return draw(panels, options, stem, actions_stem)


def draw(
    panels: Panels, options: PlotOptions, stem: Path, actions_stem: Path, family: Sequence[str] = ()
) -> list[Path]:
    """Writes the curves, and for scores their tables and the use of meta-actions. Returns the files."""
    y = options.Y.lower()
    window = max(curve.window for groups in panels.values() for curves in groups.values() for curve in curves)
    y_label = {"score": "Score", "eval": "Test score"}.get(y, y) + (f" (mean of {window})" if window > 1 else "")
    with matplotlib.rc_context(figures.STYLE):
        written = figures.save(figures.learning_curves(panels, options.X.capitalize(), y_label, family), stem)
        if y == "score" and (figure := action_use(panels, options.X)):
            written += figures.save(figure, actions_stem)
    if y in TABLE_OF_Y:
        written += _write_tables(panels, options, stem)
    say("\n".join(f"Wrote {path}" for path in written))
    return written


def read_curves(runs: list[Run], options: PlotOptions) -> list[Curve]:
    window = options.WINDOW
    if window == AUTO:
        own = max(run.record["STAT_ROLLING_MEAN_WINDOW"] if run.record else GA3C_WINDOW for run in runs)
        window = own if options.Y.lower() == "score" else 1
    with ThreadPoolExecutor(hardware.cores()) as pool:
        curves = list(pool.map(lambda run: read_curve(run, options, window), runs))
    empty = [str(run.path) for run, curve in zip(runs, curves, strict=True) if not curve]
    if len(empty) == len(runs):
        cause = "no tests: train with EVAL_FREQUENCY" if options.Y.lower() == "eval" else f"no {options.Y} to show yet"
        raise UsageError(f"{empty[0]} has {cause}")
    if empty:
        say(f"Left out, with nothing to show yet: {empty[0]}" + (f" and {len(empty) - 1:,} more" if empty[1:] else ""))
    return [curve for curve in curves if curve]


def _destination(paths: list[Path], options: PlotOptions) -> tuple[Path, str]:
    """The folder, and a prefix that keeps a comparison from replacing the figures of one run or sweep."""
    if options.OUT:
        return user_path(options.OUT), ""
    first = paths[0] if paths[0].is_dir() else paths[0].parent
    if len(paths) == 1:
        return first, ""
    return paths[0].parent if len({path.parent for path in paths}) == 1 else first, "compared-"


def _write_tables(panels: Panels, options: PlotOptions, stem: Path) -> list[Path]:
    runs = scores.measure_runs(panels, options.TARGET_SCORE)
    groups = scores.summarise(runs)
    text = scores.as_markdown(groups, options.X)
    say(text)
    paths = [stem.with_name(stem.name + ending) for ending in (".md", ".csv", "-runs.csv")]
    paths[0].write_text(text, encoding="utf-8")
    for table, path in zip((groups, runs), paths[1:], strict=True):
        table.to_csv(path, index=False, float_format="%.10g")
    return paths
