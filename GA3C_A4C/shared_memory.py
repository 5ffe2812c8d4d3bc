"""Arrays that the server and its agents share."""

import math
import mmap
import os
import weakref
from multiprocessing import reduction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike


class SharedArray:
    """Zeroed memory that a spawned process receives by reference.

    It has no name, so it ends with its last user however that ends, and the size of /dev/shm does not limit it.
    """

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, inherited: Any = None) -> None:
        size = math.prod(shape) * np.dtype(dtype).itemsize
        self._descriptor = inherited.detach() if inherited else os.memfd_create("a4c")
        weakref.finalize(self, os.close, self._descriptor)
        os.ftruncate(self._descriptor, size)
        self.array = np.ndarray(shape, dtype, mmap.mmap(self._descriptor, size))

    def __reduce__(self) -> tuple[Any, ...]:
        return SharedArray, (self.array.shape, self.array.dtype, reduction.DupFd(self._descriptor))
