"""Atari as training plays it, for a Gymnasium loop of one's own."""

from typing import Any

import gymnasium
import numpy as np

from GA3C_A4C.Config import Config
from GA3C_A4C.games.atari import Atari
from GA3C_A4C.games.base import Ending


class FilmedAtari(Atari):
    """Its picture is pooled as the observation is, or it would lack the blinking sprites that the agent sees."""

    _picture_before: np.ndarray | int = 0

    def reset(self) -> np.ndarray:
        self._picture_before = 0
        return super().reset()

    def picture(self) -> np.ndarray:
        """The screen in colour, [210, 160, 3]."""
        return np.maximum(self._emulator.getScreenRGB(), self._picture_before)

    def _keep_screen(self) -> None:
        super()._keep_screen()
        self._picture_before = self._emulator.getScreenRGB()


class AtariEnv(gymnasium.Env):
    """An observation is one grey, resized frame. An episode is a whole game, and rewards are raw."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._game = self._load()
        self.metadata = {"render_modes": ["rgb_array"], "render_fps": 60 / config.FRAME_SKIP}
        self.render_mode = "rgb_array"
        self.action_space = gymnasium.spaces.Discrete(len(self._game.action_names))
        self.observation_space = gymnasium.spaces.Box(0, 255, (config.IMAGE_HEIGHT, config.IMAGE_WIDTH, 1), np.uint8)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is not None:
            self._game = self._load()  # the emulator takes a seed only with its ROM
        return self._game.reset(), {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        frame, reward, ending = self._game.step(action)
        info = {"life_lost": ending is Ending.LIFE_LOST}
        return frame, reward, ending is Ending.TERMINATED, ending is Ending.TRUNCATED, info

    def render(self) -> Any:
        return self._game.picture()

    def _load(self) -> FilmedAtari:
        return FilmedAtari(self._config, int(self.np_random.integers(2**31)))
