import os
import shutil
import signal
import warnings
from contextlib import suppress

import pytest

from GA3C_A4C import cli, hardware
from helpers import ROOT, Run, set_up

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")


def pytest_addoption(parser):
    parser.addoption("--trials", type=int, default=1, help="multiplies the kills and the random settings")


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The first use fixes TensorFlow's threads. By default they spin on the core that the other worker needs."""
    hardware.start_tensorflow(set_up(GAME="CartPole").config)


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
def command(capfd):
    """Like `succeed`, but in this process, which spares loading TensorFlow again."""

    def command(*words):
        capfd.readouterr()
        with warnings.catch_warnings(record=True) as warned:  # pytest would keep them from stderr
            cli.run(list(map(str, words)))
        output, errors = capfd.readouterr()
        assert (errors, [str(warning.message) for warning in warned]) == ("", [])
        return output

    return command


@pytest.fixture
def stored(run):
    """A copy of a trained CartPole run, with K = 2 and a quantile critic."""
    shutil.copytree(ROOT / "tests/stored_runs/format-1/actor-critic", run.path)
    return run
