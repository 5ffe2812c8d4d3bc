"""A TensorFlow function that is cheap to call."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf


class Compiled:
    """Traces a function once, for every batch size, with all of it on the device. It then maps arrays to arrays."""

    def __init__(
        self, function: Callable[..., Any], specs: Sequence[tf.TensorSpec], device: str, branch: bool = False
    ) -> None:
        """With `branch`, independent parts of the graph run side by side. That pays where cores would be idle."""

        def on_device(*tensors: tf.Tensor) -> list[tf.Tensor]:
            with tf.device(device):
                outputs = function(*tensors)
            return [] if outputs is None else tf.nest.flatten(outputs)

        self._function = tf.function(on_device, autograph=False).get_concrete_function(*specs)
        self.graph, self._device = self._function.graph, device
        # On a CPU, running the graph in one thread saves a hand-over for each operation.
        self._executor = "SINGLE_THREADED_EXECUTOR" if device.startswith("cpu") and not branch else None

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        with tf.device(self._device), tf.experimental.function_executor_type(self._executor):
            # A plain call spends longer on checking its arguments than a small network takes to run.
            outputs = self._function._call_flat(list(map(tf.constant, arrays)), self._function.captured_inputs)
        return [output.numpy() for output in outputs]
