"""What every game offers to the pipeline."""

from enum import Enum, auto
from typing import Protocol

import cv2
import numpy as np

from GA3C_A4C.Config import Config

INTERPOLATIONS = {"linear": cv2.INTER_LINEAR, "area": cv2.INTER_AREA}


class Ending(Enum):
    LIFE_LOST = auto()  # the return ends, and the game goes on
    TERMINATED = auto()
    TRUNCATED = auto()  # the game is cut off, and the return would have gone on


class Environment(Protocol):
    """A frame is uint8 [height, width, channels] or float32 [features]."""

    action_names: tuple[str, ...]

    def reset(self) -> np.ndarray:
        """Starts a game and returns its first frame."""

    def step(self, action: int) -> tuple[np.ndarray, float, Ending | None]:
        """Plays one basic action: the next frame, the raw reward, and what ended."""

    def close(self) -> None: ...


def resize(image: np.ndarray, config: Config) -> np.ndarray:
    """[any height, any width] or [any height, any width, channels] to [IMAGE_HEIGHT, IMAGE_WIDTH, channels]."""
    size = (config.IMAGE_WIDTH, config.IMAGE_HEIGHT)
    return cv2.resize(image, size, interpolation=INTERPOLATIONS[config.RESIZE]).reshape(size[1], size[0], -1)
