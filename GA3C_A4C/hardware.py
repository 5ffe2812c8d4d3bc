"""The cores, the memory and the device that a run uses."""

import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any

import loky
import psutil

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.settings.types import AUTO

DEVICE_NAME = re.compile(r"/?(?:device:)?(?P<kind>cpu|gpu)(?::(?P<index>\d+))?", re.IGNORECASE)
MOST_AGENT_PROCESSES = 200  # each holds up to five of the usual 1,024 open files


@cache
def cores() -> int:
    """The cores that this job may use, within its affinity and its container's quota."""
    return loky.cpu_count()


def agent_processes(games: int) -> int:
    """A process per core, but for an eighth of the cores, which a large machine's server needs."""
    return min(games, cores() - cores() // 8, MOST_AGENT_PROCESSES)


def check_memory(needed: int, purpose: str) -> None:
    available = psutil.virtual_memory().available
    if needed > available:
        raise UsageError(
            f"{purpose} would need {needed / 1e9:,.1f} GB of memory, and {available / 1e9:,.1f} GB is free"
        )


def machine() -> dict[str, Any]:
    return {
        "platform": platform.platform(),
        "python": platform.python_version(),
        "cores": cores(),
        "memory_gb": round(psutil.virtual_memory().total / 1e9, 1),
    }


def parse_device(device: str) -> tuple[str, int]:
    if not (match := DEVICE_NAME.fullmatch(device)):
        raise UsageError(f"DEVICE={device}: should be cpu, gpu, or one with its number, such as gpu:1")
    return match["kind"].lower(), int(match["index"] or 0)


def start_tensorflow(config: Config) -> tuple[str, str]:
    """Loads TensorFlow, quietly and with threads that fit the cores. Returns the device and a description of it."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    with _stderr_discarded():  # some start-up lines ignore the log level
        import tensorflow as tf

        gpus = tf.config.list_physical_devices("GPU")
        kind, index = parse_device(config.DEVICE) if config.DEVICE != AUTO else ("gpu" if gpus else "cpu", 0)
        # A caller that has already used TensorFlow keeps its own set-up.
        with suppress(RuntimeError):
            for gpu in gpus:
                tf.config.experimental.set_memory_growth(gpu, True)
            if kind == "cpu":
                tf.config.set_visible_devices([], "GPU")
        os.environ.setdefault("TF_NUM_INTRAOP_THREADS", str(_compute_threads(config)))
        # -1 runs a graph in the thread that calls it, which saves a hand-over for each operation.
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", "-1" if kind == "cpu" else "2")
        found = len(tf.config.list_logical_devices(kind.upper()))
    if index >= found:
        raise UsageError(f"DEVICE={config.DEVICE}: TensorFlow finds {found or 'no'} {kind.upper()} on this machine")
    if kind == "gpu":
        return f"gpu:{index}", tf.config.experimental.get_device_details(gpus[index]).get("device_name", "GPU")
    return f"cpu:{index}", f"{cores()} cores" + ("" if gpus else ", no GPU found")


def _compute_threads(config: Config) -> int:
    if config.NETWORK == "mlp":
        return 1  # its operations are shorter than a hand-over
    return cores() if config.SYNC else max(1, cores() // 2)


@contextmanager
def _stderr_discarded() -> Iterator[None]:
    sys.stderr.flush()
    stderr, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)
        os.close(nowhere)
