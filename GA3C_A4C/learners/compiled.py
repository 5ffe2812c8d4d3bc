"""A TensorFlow function that is cheap to call."""

import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import tensorflow as tf
from tensorflow.python.eager.context import context
from tensorflow.python.framework.constant_op import convert_to_eager_tensor
from tensorflow.python.pywrap_tfe import TFE_Py_Execute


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
        self.graph, self._context = self._function.graph, context()
        self._name, self._captured = self._function.name.decode(), self._function.captured_inputs
        # On a CPU, running the graph in one thread saves a hand-over for each operation.
        executor = "SINGLE_THREADED_EXECUTOR" if device.startswith("cpu") and not branch else None
        with tf.device(device), tf.experimental.function_executor_type(executor):
            self._device = self._context.device_name
            self._options = tuple(itertools.chain(*self._context.function_call_options.as_attrs().items()))

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        # A plain call spends several times longer in Python than a small network takes to run.
        inputs = [convert_to_eager_tensor(array, self._context) for array in arrays] + self._captured
        count = len(self.graph.outputs)
        outputs = TFE_Py_Execute(self._context._handle, self._device, self._name, inputs, self._options, count)
        return [output.numpy() for output in outputs]
