"""The cores, the memory and the device that a run uses."""

import ctypes
import gc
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
from GA3C_A4C.torsos import CONVOLUTIONAL, MLPS

DEVICE_NAME = re.compile(r"/?(?:device:)?(?P<kind>cpu|gpu)(?::(?P<index>\d+))?", re.IGNORECASE)
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from malloc.h
MEMORY_LIMIT_FILES = {  # of control groups, versions 2 and 1
    "": ("/sys/fs/cgroup", "memory.max"),
    "memory": ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
}
MOST_AGENT_PROCESSES = 200


@cache
def cores() -> int:
    """The cores that this job may use, within its affinity and its container's quota."""
    return loky.cpu_count()


def agent_processes(games: int) -> int:
    """A process per core, but for an eighth of the cores, which a large machine's server needs."""
    return min(games, cores() - cores() // 8, MOST_AGENT_PROCESSES)


def free_memory() -> int:
    """Bytes, within the limit that a scheduler or a container has set for this job."""
    limits = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, group = line.split(":", 2)
        if controllers in MEMORY_LIMIT_FILES:
            root, name = MEMORY_LIMIT_FILES[controllers]
            for folder in (Path(group), *Path(group).parents):
                with suppress(OSError, ValueError):  # no limit at this level
                    limits.append(int(Path(f"{root}{folder}", name).read_text()))
    return min([psutil.virtual_memory().available, *limits])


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
        # Keras would spend a second and 100 MB on these, for parts of it that are never used here.
        with _hidden("matplotlib", "pandas", "scipy"), _uncollected():
            import keras  # noqa: F401
            import tensorflow as tf
            from tensorflow.python.eager.context import context

        gpus = tf.config.list_physical_devices("GPU")
        kind, index = parse_device(config.DEVICE) if config.DEVICE != AUTO else ("gpu" if gpus else "cpu", 0)
        # A caller that has already used TensorFlow keeps its own set-up.
        with suppress(RuntimeError):
            for gpu in gpus:
                tf.config.experimental.set_memory_growth(gpu, True)
            if kind == "cpu":
                tf.config.set_visible_devices([], "GPU")
            tf.config.threading.set_intra_op_parallelism_threads(_compute_threads(config))
            tf.config.threading.set_inter_op_parallelism_threads(2)
            if config.NETWORK in MLPS:  # after each short call a thread would spin, on a core that the games need
                context()._config = tf.compat.v1.ConfigProto(experimental={"disable_thread_spinning": True})
        found = len(tf.config.list_logical_devices(kind.upper()))
    if index >= found:
        raise UsageError(f"DEVICE={config.DEVICE}: TensorFlow finds {found or 'no'} {kind.upper()} on this machine")
    decided = {"DEVICE": f"{kind}:{index}"}
    if config.PRECISION == AUTO:
        is_faster = kind == "cpu" and config.NETWORK in CONVOLUTIONAL and has_bfloat16()
        decided["PRECISION"] = "bfloat16" if is_faster else "float32"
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
    if config.NETWORK in MLPS:
        return 1  # its operations are shorter than a hand-over
    return cores() if config.SYNC else max(1, cores() // 2)


@contextmanager
def _hidden(*packages: str) -> Iterator[None]:
    """Those that are not loaded yet look as if they were not installed."""
    hidden: dict[str, Any] = dict.fromkeys(set(packages) - sys.modules.keys())
    sys.modules.update(hidden)
    try:
        yield
    finally:
        for package in hidden:
            del sys.modules[package]


@contextmanager
def _uncollected() -> Iterator[None]:
    """An import makes objects that last, and searching them for garbage is a fifth of TensorFlow's loading time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # there and back: they join the oldest generation unsearched
        gc.unfreeze()
        if was_enabled:
            gc.enable()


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
