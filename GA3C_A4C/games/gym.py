"""Any Gymnasium game with discrete actions."""

import itertools
import math
import warnings
from typing import Any

import cv2
import gymnasium
import numpy as np
from gymnasium import spaces

from GA3C_A4C.algorithms.meta_actions import MAX_ACTIONS
from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.games.base import Ending, resize

SMALLEST_IMAGE = 16  # a smaller grid is a board, and is flattened
MOST_CHANNELS = 4


class Gym:
    def __init__(self, config: Config, seed: int) -> None:
        with warnings.catch_warnings(action="ignore"):  # an old version, such as CartPole-v0, is asked for on purpose
            self._env = gymnasium.make(config.GAME, **{"disable_env_checker": True, **config.GAME_KWARGS})
        self._config = config
        self._seed: int | None = seed
        self._actions = _list_actions(self._env.action_space, config.GAME)
        self._space: Any = self._env.observation_space
        self._frame = self._image if _is_image(self._space) else self._vector
        meanings = getattr(self._env.unwrapped, "get_action_meanings", lambda: range(len(self._actions)))
        self.action_names = tuple(str(meaning).upper() for meaning in meanings())

    def reset(self) -> np.ndarray:
        observation, _ = self._env.reset(seed=self._seed)
        self._seed = None
        return self._frame(observation)

    def step(self, action: int) -> tuple[np.ndarray, float, Ending | None]:
        observation, reward, terminated, truncated, _ = self._env.step(self._actions[action])
        ending = Ending.TERMINATED if terminated else Ending.TRUNCATED if truncated else None
        return self._frame(observation), float(reward), ending

    def close(self) -> None:
        self._env.close()

    def _vector(self, observation: Any) -> np.ndarray:
        flat = observation if type(self._space) is spaces.Box else spaces.flatten(self._space, observation)
        return np.asarray(flat, np.float32).ravel()

    def _image(self, observation: Any) -> np.ndarray:
        image = np.asarray(observation)
        low, high = float(self._space.low.min()), float(self._space.high.max())
        if image.dtype != np.uint8 or (low, high) != (0, 255):
            if not np.isfinite(image).all():  # bytes would hide it
                raise FloatingPointError("an observation is NaN or infinite")
            image = np.clip((image - low) * (255 / (high - low)), 0, 255).round().astype(np.uint8)
        if image.ndim == 3 and image.shape[2] > MOST_CHANNELS:
            image = image.transpose(1, 2, 0)
        if image.shape[2:] == (3,):
            image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        return resize(image, self._config)


def _is_image(space: spaces.Space) -> bool:
    if not isinstance(space, spaces.Box) or len(space.shape) not in (2, 3) or not space.is_bounded():
        return False
    shape = space.shape if len(space.shape) == 3 else (*space.shape, 1)
    channels, *sides = shape if shape[2] > MOST_CHANNELS else shape[::-1]
    return channels <= MOST_CHANNELS and min(sides) >= SMALLEST_IMAGE


def _list_actions(space: spaces.Space, game: str) -> list[Any]:
    if isinstance(space, spaces.Discrete):
        ranges = [range(space.start, space.start + space.n)]
    elif isinstance(space, spaces.MultiDiscrete):
        ranges = [range(start, start + n) for start, n in zip(space.start.flat, space.nvec.flat, strict=True)]
    elif isinstance(space, spaces.MultiBinary):
        ranges = [range(2)] * math.prod(space.shape)
    else:
        kind = "continuous" if isinstance(space, spaces.Box) else type(space).__name__
        raise UsageError(f"{game} has {kind} actions, and only discrete ones can be learned")
    if (count := math.prod(map(len, ranges))) > MAX_ACTIONS:
        raise UsageError(f"{game} has {count:,} actions; the limit is {MAX_ACTIONS:,}")
    if isinstance(space, spaces.Discrete):
        return list(ranges[0])
    return [np.array(action, space.dtype).reshape(space.shape) for action in itertools.product(*ranges)]
