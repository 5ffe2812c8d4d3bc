"""The cores, the memory and the device that a run uses."""

import ctypes
import os
import platform
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import loky
import psutil

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.settings.types import AUTO

DEVICE_NAME = re.compile(r"/?(?:device:)?(?P<kind>cpu|gpu)(?::(?P<index>\d+))?", re.IGNORECASE)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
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


def has_bfloat16() -> bool:
    return bool({"avx512_bf16", "amx_bf16"} & set(Path("/proc/cpuinfo").read_text().split()))


def start_tensorflow(config: Config) -> tuple[Config, str]:
    """Loads TensorFlow, quietly and with threads that fit the cores.

    Returns the settings with DEVICE and PRECISION decided, and a description of the device.
    """
    _keep_freed_memory()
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
        os.environ.setdefault("TF_NUM_INTEROP_THREADS", "2")
        found = len(tf.config.list_logical_devices(kind.upper()))
    if index >= found:
        raise UsageError(f"DEVICE={config.DEVICE}: TensorFlow finds {found or 'no'} {kind.upper()} on this machine")
    decided = {"DEVICE": f"{kind}:{index}"}
    if config.PRECISION == AUTO:
        decided["PRECISION"] = "bfloat16" if kind == "cpu" and config.NETWORK != "mlp" and has_bfloat16() else "float32"
    if kind == "gpu":
        description = tf.config.experimental.get_device_details(gpus[index]).get("device_name", "GPU")
    else:
        description = f"{cores()} cores" + ("" if gpus else ", no GPU found")
    return config.model_copy(update=decided), description


def _keep_freed_memory() -> None:
    """Every update frees and allocates the same large arrays. Pages given back in between would fault again."""
    libc = ctypes.CDLL(None)
    libc.mallopt(M_MMAP_THRESHOLD, 32 << 20)  # the most that glibc allows
    libc.mallopt(M_TRIM_THRESHOLD, 256 << 20)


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
