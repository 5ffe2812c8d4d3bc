"""The rollout buffers in shared memory, and the messages that point into them."""

from typing import NamedTuple

import numpy as np

from GA3C_A4C.algorithms.rollouts import Origin, step_dtype
from GA3C_A4C.settings.memory import largest_batch, ring_size
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.shared_memory import SharedArray


class Rollout(NamedTuple):
    rows: list[int]  # one per basic step, and then the state that they led to
    decisions: list[int]  # those at which a meta-action was chosen
    origin: Origin


class Episode(NamedTuple):
    score: float
    length: int
    game: int
    capped: bool  # by a time limit


class Request:
    """From a group of games to the server: what they played since their last request, and what they need now."""

    def __init__(self, group: int) -> None:
        self.group = group
        self.decide: list[int] = []  # rows that need a meta-action
        self.evaluate: list[int] = []  # rows that need only a value and a policy
        self.rollouts: list[Rollout] = []  # whole once those rows are predicted
        self.episodes: list[Episode] = []
        self.steps = 0


class Order(NamedTuple):
    """The server's answer: the rows are predicted and the rollouts copied, so play on."""

    dependent: bool  # DU, or else IU
    cut: bool = False  # under SYNC: the batch ends with this step


class Experience:
    """Each game writes to a ring of rows of its own. A row is a state, and the step taken from it.

    A ring holds just one rollout: the server copies it out before it lets that game play on.
    """

    def __init__(self, setup: Setup) -> None:
        config, self._ring_size, self.largest_batch = setup.config, ring_size(setup), largest_batch(setup)
        rows = config.AGENTS * self._ring_size
        self.states = SharedArray((rows, *setup.game.state_shape(config.STACKED_FRAMES)), setup.game.dtype)
        self.steps = SharedArray((rows,), step_dtype(config, setup.actions))

    def ring(self, game: int) -> range:
        return range(game * self._ring_size, (game + 1) * self._ring_size)

    def game_of(self, rows: np.ndarray) -> np.ndarray:
        return rows // self._ring_size
