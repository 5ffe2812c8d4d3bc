"""Reads a run's logs: while it is still writing them, after a spreadsheet has saved them, or as GA3C wrote them."""

import csv
import io
from collections.abc import Collection
from pathlib import Path

import pandas as pd

from GA3C_A4C.errors import UsageError, suggest
from GA3C_A4C.runs.files import reading
from GA3C_A4C.runs.folder import RunFolder

TABLES = ("episodes", "metrics", "actions", "evals")
TEXT_COLUMNS = ("update_mode", "action")


def read_table(run: RunFolder, table: str, columns: Collection[str] | None = None) -> pd.DataFrame:
    path = run.path / f"{table}.csv"
    content = path.read_bytes()
    if run.read_summary().get("stop_reason") in (None, "error"):
        content = content[: content.rfind(b"\n") + 1]  # the last row may be torn
    with reading(path):
        header = content[:4096].decode("utf-8-sig", "replace").splitlines()[0]
        if "steps" not in header.lower():
            raise UsageError("its first line should name the columns")
        separator = csv.Sniffer().sniff(header, ",;\t").delimiter
        names = [name.strip().lower() for name in next(csv.reader([header], delimiter=separator))]
        for name in sorted(set(columns or ()) - set(names)):
            raise UsageError(f"it has no column {name}{suggest(name, names)}")
        types = {name: str if name in TEXT_COLUMNS else float for name in columns or filter(None, names)}
        frame = pd.read_csv(
            io.BytesIO(content),
            sep=separator,
            decimal="," if separator == ";" else ".",
            header=0,
            names=[name or f"empty {place}" for place, name in enumerate(names)],
            index_col=False,
            dtype=types,
        )[list(types)].dropna(how="all")
        if (table != "metrics" and frame.isna().any(axis=None)) or frame["steps"].isna().any():
            raise UsageError("a row has an empty cell")
        order = "episode" if "episode" in frame else "steps"
        return frame if frame[order].is_monotonic_increasing else frame.sort_values(order, kind="stable")


def read_ga3c_results(path: Path) -> pd.DataFrame:
    """The rows of episodes.csv that `date time, score, length` gives."""
    with reading(path):
        types = {"time": str, "score": float, "length": float}
        frame = pd.read_csv(path, header=None, skipinitialspace=True, dtype=dict(enumerate(types.values())))
        if frame.shape[1] != len(types):
            raise UsageError("its lines should be: date time, score, length")
        frame = frame.set_axis(list(types), axis=1).dropna(how="all")
        frame = frame[:-1] if frame.iloc[-1].isna().any() else frame  # GA3C ends only by being killed
        if frame.isna().any(axis=None):
            raise UsageError("a line has an empty cell")
        times = pd.to_datetime(frame.pop("time").str.strip(), format="ISO8601")
        seconds = (times - times.iloc[0]).dt.total_seconds()
        return frame.assign(episode=range(1, len(frame) + 1), steps=frame["length"].cumsum(), seconds=seconds)
