"""What every learner has: a network on a device, an optimiser, and their state as arrays."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from GA3C_A4C.algorithms.optimizers import Optimizer
from GA3C_A4C.algorithms.rollouts import Batch
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.errors import RunError
from GA3C_A4C.learners.compiled import Compiled
from GA3C_A4C.scaling import Normalizer
from GA3C_A4C.settings.resolution import Setup

Metrics = dict[str, float]


class Learner(ABC):
    def __init__(self, setup: Setup, make_network: Callable[[Setup], keras.Model], random: np.random.Generator) -> None:
        self.config, self.actions, self.random = setup.config, setup.actions, random
        self.lock = threading.Lock()  # an update is not atomic, so updates and saves take turns
        self.states_spec = tf.TensorSpec((None, *setup.game.state_shape(self.config.STACKED_FRAMES)), setup.game.dtype)
        with tf.device(self.config.DEVICE):
            self.network = make_network(setup)
            self._weights = [variable.value for variable in self.network.trainable_variables]
            self._optimizer = Optimizer(self._weights, self.config)
        self.variables = {
            **name_variables("network", [variable.value for variable in self.network.variables]),
            **name_variables("optimizer", self._optimizer.variables),
        }
        normalizers = [layer for layer in self.network.layers if isinstance(layer, Normalizer)]
        self._observers = [self.compile(layer.observe, self.states_spec) for layer in normalizers]

    @abstractmethod
    def predict(self, states: np.ndarray, schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
        """The policy to play [B, A⁺] and the values [B, atoms]."""

    @abstractmethod
    def train(self, batch: Batch, schedule: Schedule) -> list[Metrics]:
        """Learns from a batch. Returns the metrics of each update."""

    def compile(self, function: Callable[..., Any], *specs: tf.TensorSpec) -> Compiled:
        return Compiled(function, specs, self.config.DEVICE)

    def observe(self, states: np.ndarray) -> None:
        """Shows states to the network's normaliser, if it has one."""
        for observer in self._observers:
            observer(states)

    def minimize(self, tape: tf.GradientTape, loss: tf.Tensor, learning_rate: tf.Tensor) -> None:
        self._optimizer.apply(tape.gradient(loss, self._weights), learning_rate)

    def arrays(self) -> dict[str, np.ndarray]:
        with self.lock:
            return {name: variable.numpy() for name, variable in self.variables.items()}

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        shapes = {name: tuple(variable.shape) for name, variable in self.variables.items()}
        if shapes != {name: array.shape for name, array in arrays.items()}:
            raise RunError("the checkpoint does not fit the network: the game's observations or actions have changed")
        for name, variable in self.variables.items():
            variable.assign(arrays[name])


def name_variables(prefix: str, variables: Sequence[tf.Variable]) -> dict[str, tf.Variable]:
    return {f"{prefix}/{index}": variable for index, variable in enumerate(variables)}


def read_metrics(names: Sequence[str], numbers: np.ndarray) -> Metrics:
    if not np.isfinite(numbers).all():
        raise RunError("the loss is NaN or infinite: try a lower LEARNING_RATE_START, or smaller rewards")
    return dict(zip(names, numbers.tolist(), strict=True))
