"""The built-in torsos, as plain numbers, so that settings are checked before Keras loads."""

from typing import NamedTuple


class Torso(NamedTuple):
    convolutions: list[tuple[int, int, int]]  # filters, size, stride
    widths: list[int]  # of the dense layers
    activation: str

    @property
    def smallest_unpadded_image(self) -> int:
        """The side that leaves one pixel after the last convolution."""
        side = 1
        for _, size, stride in reversed(self.convolutions):
            side = (side - 1) * stride + size
        return side


TORSOS = {
    "a3c": Torso([(16, 8, 4), (32, 4, 2)], [256], "relu"),
    "nature": Torso([(32, 8, 4), (64, 4, 2), (64, 3, 1)], [512], "relu"),
    "mlp": Torso([], [64, 64, 64], "tanh"),
    "mlp-relu": Torso([], [64, 64, 64], "relu"),
}
CONVOLUTIONAL = [name for name, torso in TORSOS.items() if torso.convolutions]
MLPS = [name for name in TORSOS if name not in CONVOLUTIONAL]
