"""A trained agent, for a Gymnasium loop of one's own."""

from collections import deque
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from GA3C_A4C.errors import UsageError
from GA3C_A4C.experiments.trained import TrainedAgent
from GA3C_A4C.games.atari_env import AtariEnv
from GA3C_A4C.games.frames import frame_maker, image_frame
from GA3C_A4C.games.gym import list_actions, make_env


class Policy:
    """Plays one game at a time. It prepares and stacks observations as training did, and runs meta-actions."""

    probabilities: np.ndarray  # [A⁺], at the last decision
    values: np.ndarray  # [atoms]: the value there, or the quantiles of the return
    choice: int  # the member of `actions` that is under way

    def __init__(self, agent: TrainedAgent, greedy: bool, seed: int) -> None:
        self._learner = agent.start_learner()
        self.config, self.actions, self.network = agent.setup.config, agent.setup.actions, self._learner.network
        self._game, self._greedy, self._random = agent.setup.game, greedy, np.random.default_rng(seed)
        with closing(self.make_env()) as env:
            self._basic_actions = list_actions(env.action_space, self.config.GAME)
            images = partial(image_frame, config=self.config)
            self._frame = images if self._game.is_atari else frame_maker(env.observation_space, self.config)
        self._frames: deque[np.ndarray] = deque(maxlen=self.config.STACKED_FRAMES)
        self.plan: deque[int] = deque()  # what remains of the meta-action

    def make_env(self, **options: Any) -> gymnasium.Env:
        """The game as training played it. Outside Atari, `options` go to gymnasium.make."""
        return AtariEnv(self.config) if self._game.is_atari else make_env(self.config, **options)

    def reset(self) -> None:
        """Call it at the start of each game."""
        self._frames.clear()
        self.plan.clear()

    def act(self, observation: Any) -> Any:
        """The next basic action. Call it on every step."""
        frame = self._frame(observation).copy()  # a game may write its next observation into the same array
        if frame.shape != self._game.frame_shape:
            raise UsageError(f"this policy takes observations of shape {self._game.frame_shape}, not {frame.shape}")
        self._frames.extend([frame] * (1 if self._frames else self.config.STACKED_FRAMES))
        if not self.plan:
            decisions = self._learner.choose(np.concatenate(self._frames, axis=-1)[None], self._greedy, self._random)
            self.choice, self.probabilities, self.values = (array[0] for array in decisions)
            self.plan.extend(self.actions.sequences[self.choice])
        return self._basic_actions[self.plan.popleft()]
