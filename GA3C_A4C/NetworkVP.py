"""The actor-critic network."""

import keras

from GA3C_A4C.algorithms.rollouts import atoms
from GA3C_A4C.layers import LayerMaker
from GA3C_A4C.scaling import input_scaling
from GA3C_A4C.settings.resolution import Setup


class NetworkVP(keras.Model):
    """States [B, ...] to the policy's logits [B, A⁺] and the critic's values [B, atoms]."""

    def __init__(self, setup: Setup) -> None:
        config, make = setup.config, LayerMaker(setup.config)
        states = keras.Input(setup.game.state_shape(config.STACKED_FRAMES), dtype=setup.game.dtype.name)
        inputs = input_scaling(setup)(states)
        features = make.torso(inputs)
        logits = make.head(features, len(setup.actions), gain=0.01)
        values = make.head(features if config.SHARED_LAYERS else make.torso(inputs), atoms(config), gain=1.0)
        super().__init__(states, (logits, values))
