"""What every game offers to the pipeline."""

from enum import Enum, auto
from typing import Protocol

import numpy as np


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
