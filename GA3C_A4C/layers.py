"""What every network is made of: the input's scaling, a torso, and heads."""

import math

import keras
import numpy as np
import tensorflow as tf

from GA3C_A4C.Config import Config

# Convolutions as (filters, size, stride), and then dense layers.
TORSOS: dict[str, tuple[list[tuple[int, int, int]], list[int]]] = {
    "a3c": ([(16, 8, 4), (32, 4, 2)], [256]),
    "nature": ([(32, 8, 4), (64, 4, 2), (64, 3, 1)], [512]),
    "mlp": ([], [64, 64, 64]),
}


class Normalizer(keras.layers.Layer):
    """Standardises each input by the mean and variance of all that `observe` has seen."""

    LIMIT = 5.0
    VARIANCE_FLOOR = 1e-5

    def build(self, shape: tuple[int, ...]) -> None:
        self.count = self.add_weight(shape=(), initializer="zeros", dtype="float64", trainable=False, autocast=False)
        self.mean = self.add_weight(shape=shape[1:], initializer="zeros", trainable=False)
        self.variance = self.add_weight(shape=shape[1:], initializer="ones", trainable=False)

    def call(self, states: tf.Tensor) -> tf.Tensor:
        scale = tf.math.rsqrt(self.variance + self.VARIANCE_FLOOR)
        return tf.clip_by_value((tf.cast(states, tf.float32) - self.mean) * scale, -self.LIMIT, self.LIMIT)

    def observe(self, states: tf.Tensor) -> None:
        mean, variance = tf.nn.moments(tf.cast(states, tf.float32), axes=[0])
        count = tf.cast(tf.shape(states)[0], tf.float64)
        share = tf.cast(count / (self.count + count), tf.float32)
        shift = mean - self.mean
        self.variance.assign((1 - share) * self.variance + share * variance + share * (1 - share) * tf.square(shift))
        self.mean.assign_add(share * shift)
        self.count.assign_add(count)


def input_layer(config: Config, dtype: np.dtype) -> keras.layers.Layer:
    if config.NORMALIZE_OBSERVATIONS:
        return Normalizer()
    return keras.layers.Rescaling(1 / 128, offset=-1) if dtype == np.uint8 else keras.layers.Identity()


class LayerMaker:
    """Applies new layers, with the run's precision and seeded weights."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._seeds = np.random.default_rng(config.SEED)

    def torso(self, x: keras.KerasTensor) -> keras.KerasTensor:
        config = self._config
        convolutions, widths = TORSOS[config.NETWORK]
        hidden = {
            "activation": "relu" if convolutions else "tanh",
            "dtype": "mixed_bfloat16" if config.PRECISION == "bfloat16" else "float32",
        }
        for filters, size, stride in convolutions:
            weights = self._initializers(size * size * x.shape[-1], math.sqrt(2))
            x = keras.layers.Conv2D(filters, size, stride, config.PADDING, "channels_last", **hidden, **weights)(x)
        x = keras.layers.Flatten("channels_last", dtype=hidden["dtype"])(x)
        for width in widths:
            x = keras.layers.Dense(width, **hidden, **self._initializers(x.shape[-1], math.sqrt(2)))(x)
        return x

    def head(self, x: keras.KerasTensor, outputs: int, gain: float) -> keras.KerasTensor:
        return keras.layers.Dense(outputs, dtype="float32", **self._initializers(x.shape[-1], gain))(x)

    def _initializers(self, fan_in: int, gain: float) -> dict[str, keras.Initializer]:
        kernel_seed, bias_seed = self._seeds.integers(2**31 - 1, size=2).tolist()
        if self._config.WEIGHT_INIT == "orthogonal":
            return {"kernel_initializer": keras.initializers.Orthogonal(gain, kernel_seed)}
        bound = 1 / math.sqrt(fan_in)
        return {
            "kernel_initializer": keras.initializers.RandomUniform(-bound, bound, kernel_seed),
            "bias_initializer": keras.initializers.RandomUniform(-bound, bound, bias_seed),
        }
