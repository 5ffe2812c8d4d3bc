import os
import signal
from contextlib import suppress

import pytest

from helpers import Run

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path / "a run")
    yield run
    for process in run.processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
