import os
import shutil
import signal
from contextlib import suppress

import pytest

from helpers import ROOT, Run

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def pytest_addoption(parser):
    parser.addoption("--trials", type=int, default=1, help="multiplies the kills and the random settings")


@pytest.fixture
def trials(request):
    return request.config.getoption("--trials")


@pytest.fixture
def run(tmp_path):
    run = Run(tmp_path / "a run")
    yield run
    for process in run.processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture
def stored(run):
    """A copy of a trained CartPole run, with K = 2 and a quantile critic."""
    shutil.copytree(ROOT / "tests/stored_runs/format-1/actor-critic", run.path)
    return run
