"""The entry point: it turns every failure into one line and an exit status."""

import atexit
import gc
import io
import os
import signal
import sys
import traceback
from pathlib import Path
from typing import NoReturn

from GA3C_A4C.errors import RunError, UsageError, describe


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # nothing needs saving yet, so no traceback either
    # NumPy's BLAS would start a thread per core in every process, and none of them multiplies matrices.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a letter that the locale lacks must not cost a run
    sys.path.append(str(Path.cwd()))  # for module:Env-v0
    atexit.register(_shorten_exit)
    try:
        _check_config_file()

        from GA3C_A4C import cli

        cli.run(sys.argv[1:])
    except UsageError as error:
        _fail(error, 2)
    except (RunError, OSError, MemoryError) as error:
        _fail(error, 1)


def _check_config_file() -> None:
    try:
        from GA3C_A4C import Config
        from GA3C_A4C.Config import PRESETS, PROTOCOLS  # noqa: F401

        names = Config.Config.model_fields.keys()
    except Exception as error:
        lines = [place.lineno for place in traceback.extract_tb(error.__traceback__) if "Config.py" in place.filename]
        where = f"Config.py, line {lines[-1]}" if lines else "Config.py"
        raise UsageError(f"{where}: {describe(error).partition(' For further information')[0]}") from None
    # Outside the class, `AGENTS = 8` and GA3C's `Config.AGENTS = 8` would be silently ignored.
    for name in names & (vars(Config).keys() | vars(Config.Config).keys()):
        raise UsageError(f"Config.py sets {name} outside the class: change its line inside the class instead")


def _shorten_exit() -> None:
    """Python would spend most of a second on taking TensorFlow's modules apart."""
    gc.collect()  # a game that is garbage by now still gets its finalisers
    gc.freeze()


def _fail(error: Exception, status: int) -> NoReturn:
    print(f"error: {describe(error)}", file=sys.stderr)
    sys.exit(status)


if __name__ == "__main__":
    main()
