"""A game that costs nearly nothing, so that what remains is the cost of the pipeline."""

from typing import Any

import gymnasium
import numpy as np


class FreeGame(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(0, 255, (84, 84), np.uint8)
    action_space = gymnasium.spaces.Discrete(6)
    _screen = np.zeros((84, 84), np.uint8)

    def reset(self, **_: Any) -> tuple[np.ndarray, dict[str, Any]]:
        return self._screen, {}

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        return self._screen, 0.0, False, False, {}


gymnasium.register("Free-v0", "GA3C_A4C.experiments.free_game:FreeGame", max_episode_steps=1000)
