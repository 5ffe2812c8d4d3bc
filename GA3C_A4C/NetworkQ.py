"""The Q network."""

import keras

from GA3C_A4C.algorithms.rollouts import atoms
from GA3C_A4C.layers import LayerMaker
from GA3C_A4C.scaling import input_scaling
from GA3C_A4C.settings.resolution import Setup


class NetworkQ(keras.Model):
    """States [B, ...] to the value of each meta-action [B, A⁺, atoms]."""

    def __init__(self, setup: Setup) -> None:
        config, make = setup.config, LayerMaker(setup.config)
        states = keras.Input(setup.game.state_shape(config.STACKED_FRAMES), dtype=setup.game.dtype.name)
        values = make.head(make.torso(input_scaling(setup)(states)), len(setup.actions) * atoms(config), gain=1.0)
        super().__init__(states, keras.layers.Reshape((len(setup.actions), atoms(config)))(values))
