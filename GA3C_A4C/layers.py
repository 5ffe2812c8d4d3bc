"""What every network is made of: a torso and heads."""

import math
import pkgutil

import keras
import numpy as np

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError, describe
from GA3C_A4C.torsos import TORSOS


class LayerMaker:
    """Applies new layers, with the run's precision and seeded weights."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._seeds = np.random.default_rng(config.SEED)

    def torso(self, x: keras.KerasTensor) -> keras.KerasTensor:
        config = self._config
        if config.NETWORK not in TORSOS:
            return self._users_torso(x)
        convolutions, widths, activation = TORSOS[config.NETWORK]
        hidden = {
            "activation": activation,
            "dtype": "mixed_bfloat16" if config.PRECISION == "bfloat16" else "float32",
        }
        for filters, size, stride in convolutions:
            weights = self._initializers(size * size * x.shape[-1], gain=1)
            x = keras.layers.Conv2D(filters, size, stride, config.PADDING, "channels_last", **hidden, **weights)(x)
        x = keras.layers.Flatten("channels_last", dtype=hidden["dtype"])(x)
        for width in widths:
            x = keras.layers.Dense(width, **hidden, **self._initializers(x.shape[-1], gain=1))(x)
        return x

    def head(self, x: keras.KerasTensor, outputs: int, gain: float) -> keras.KerasTensor:
        return keras.layers.Dense(outputs, dtype="float32", **self._initializers(x.shape[-1], gain))(x)

    def _users_torso(self, x: keras.KerasTensor) -> keras.KerasTensor:
        keras.utils.set_random_seed(int(self._seeds.integers(2**31)))
        try:
            return keras.layers.Flatten("channels_last")(pkgutil.resolve_name(self._config.NETWORK)(x))
        except Exception as error:
            raise UsageError(f"NETWORK={self._config.NETWORK} does not build: {describe(error)}") from error

    def _initializers(self, fan_in: int, gain: float) -> dict[str, keras.Initializer]:
        kernel_seed, bias_seed = self._seeds.integers(2**31 - 1, size=2).tolist()
        if self._config.WEIGHT_INIT == "orthogonal":
            return {"kernel_initializer": keras.initializers.Orthogonal(gain, kernel_seed)}
        bound = 1 / math.sqrt(fan_in)
        return {
            "kernel_initializer": keras.initializers.RandomUniform(-bound, bound, kernel_seed),
            "bias_initializer": keras.initializers.RandomUniform(-bound, bound, bias_seed),
        }
