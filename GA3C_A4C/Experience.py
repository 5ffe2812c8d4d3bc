"""The rollout buffers in shared memory, and the messages that point into them."""

import math
from typing import NamedTuple

from GA3C_A4C import hardware
from GA3C_A4C.algorithms.rollouts import Origin, step_dtype
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.shared_memory import SharedArray


class Rollout(NamedTuple):
    rows: list[int]  # one per basic step, and then the state that they led to
    decisions: list[int]  # those at which a meta-action was chosen
    origin: Origin


class Episode(NamedTuple):
    score: float
    length: int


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
        config, longest = setup.config, setup.actions.longest
        counts_decisions = config.UPDATE_MODE in ("iu", "switch") and not config.SYNC
        longest_rollout = config.TIME_MAX * longest if counts_decisions else config.TIME_MAX + longest - 1
        self._ring_size = longest_rollout + 2  # the state that it led to, and the first of the next game
        rows = config.AGENTS * self._ring_size
        shape, step = setup.game.state_shape(config.STACKED_FRAMES), step_dtype(config, setup.actions)

        # In rows. Under SYNC each step may be a rollout of its own, with a second row for the state that it led to.
        self.largest_batch = 2 * rows if config.SYNC else config.TRAINING_MIN_BATCH_SIZE + longest_rollout + 1
        batches = 1 if config.SYNC else config.MAX_QUEUE_SIZE + config.TRAINERS + config.PREDICTORS + 1
        hardware.check_memory(
            (rows + self.largest_batch * batches) * (math.prod(shape) * setup.game.dtype.itemsize + step.itemsize),
            "the rollouts and batches (AGENTS, TIME_MAX, TRAINING_MIN_BATCH_SIZE, MAX_QUEUE_SIZE)",
        )
        self.states = SharedArray((rows, *shape), setup.game.dtype)
        self.steps = SharedArray((rows,), step)

    def ring(self, game: int) -> range:
        return range(game * self._ring_size, (game + 1) * self._ring_size)
