"""One run of a sweep, as a process of its own. That process runs this module."""

import os
import signal
import subprocess
import sys
import sysconfig
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from GA3C_A4C.__main__ import main

LOG = "output.log"
POLL_SECONDS = 0.2


class Job(NamedTuple):
    run: Path  # absolute
    settings: list[str]
    cores: int
    folder: Path  # the caller's, where the user's modules and files are
    search_path: str  # likewise: PYTHONPATH


def search_path() -> str:
    """Where this process finds the package and the user's modules, without what any process finds by itself."""
    package, libraries = Path(__file__).parents[2], [sysconfig.get_path(name) for name in ("stdlib", "purelib")]
    entries = [package, *(entry for entry in map(Path, sys.path) if entry.absolute() != Path.cwd())]
    return os.pathsep.join(str(entry.absolute()) for entry in entries if not any(map(entry.is_relative_to, libraries)))


def run_job(job: Job, stopped: Callable[[], bool] = lambda: False) -> str | None:
    """Returns why it failed, if it did."""
    if stopped():
        return None
    if not (job.run / "config.json").exists():
        return f"{os.uname().nodename} cannot see {job.run}: a sweep's folder must be on storage that all nodes share"
    command = [sys.executable, "-P", "-m", __name__, "resume", str(job.run), *job.settings]
    environment = os.environ | {"LOKY_MAX_CPU_COUNT": str(job.cores), "PYTHONPATH": job.search_path}
    with (job.run / LOG).open("a") as log:
        options = {"env": environment, "cwd": job.folder if job.folder.exists() else None, "stdout": log, "stderr": log}
        # Leaving the block closes its input, and waits for it to save.
        with subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0, **options) as process:  # type: ignore[call-overload]
            while process.poll() is None and not stopped():
                time.sleep(POLL_SECONDS)
    if process.returncode < 0:
        return f"it was ended by a signal: {signal.strsignal(-process.returncode)}"
    if process.returncode:
        return (job.run / LOG).read_text(errors="replace").splitlines()[-1].removeprefix("error: ")
    return None


def _stop_with_parent() -> None:
    os.read(0, 1)  # returns once the parent has hung up or died
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    main()
