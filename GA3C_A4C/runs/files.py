"""Files that are written whole or not at all."""

import json
import os
import string
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from GA3C_A4C.errors import UsageError, describe


def user_path(text: str | Path) -> Path:
    """Expands ~ as a shell does, which leaves an unknown user's as it is."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    # All checkpoints share one name, so that what a kill leaves is soon overwritten.
    partial = path.with_name(f".partial-{path.name.removeprefix('step-').lstrip(string.digits)}")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Words any fault in the file's contents as one line."""
    try:
        yield
    except (ValueError, LookupError, TypeError, UsageError) as error:
        raise UsageError(f"cannot read {path}: {describe(error)}") from None


def write_json(path: Path, content: dict[str, Any]) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content, indent=2).encode() + b"\n")
