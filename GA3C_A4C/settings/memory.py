"""The memory that a run needs, which is checked before it is taken."""

import math

from GA3C_A4C import hardware
from GA3C_A4C.algorithms.replay import STEP
from GA3C_A4C.algorithms.rollouts import step_dtype
from GA3C_A4C.errors import UsageError
from GA3C_A4C.settings.resolution import Setup

SERVER_BYTES, AGENT_BYTES, EMULATOR_BYTES = 700_000_000, 50_000_000, 500_000  # measured, roughly


def ring_size(setup: Setup) -> int:
    """Rows for a game's longest rollout, the state that it led to, and the first of the next game."""
    config, longest = setup.config, setup.actions.longest
    counts_decisions = config.UPDATE_MODE in ("iu", "switch") and not config.SYNC
    return (config.TIME_MAX * longest if counts_decisions else config.TIME_MAX + longest - 1) + 2


def largest_batch(setup: Setup) -> int:
    """In rows. Under SYNC each step may be a rollout of its own, with a second row for the state that it led to."""
    config = setup.config
    return 2 * config.AGENTS * ring_size(setup) if config.SYNC else config.TRAINING_MIN_BATCH_SIZE + ring_size(setup)


def needs(setup: Setup) -> dict[str, int]:
    """Bytes, by what takes them."""
    config, game = setup.config, setup.game
    frame = math.prod(game.frame_shape) * game.dtype.itemsize
    batches = 1 if config.SYNC else config.MAX_QUEUE_SIZE + config.TRAINERS + config.PREDICTORS + 1
    rows = config.AGENTS * ring_size(setup) + largest_batch(setup) * batches
    return {
        "the rollouts and batches (AGENTS, TIME_MAX, TRAINING_MIN_BATCH_SIZE, MAX_QUEUE_SIZE)": rows
        * (frame * config.STACKED_FRAMES + step_dtype(config, setup.actions).itemsize),
        f"REPLAY_SIZE={config.REPLAY_SIZE}": config.REPLAY_SIZE * (frame + STEP.itemsize) * (config.ALGORITHM == "dqn"),
        "the processes and their games (AGENT_PROCESSES, AGENTS)": SERVER_BYTES
        + config.AGENT_PROCESSES * AGENT_BYTES
        + config.AGENTS * EMULATOR_BYTES * game.is_atari,
    }


def check_memory(setup: Setup) -> None:
    parts, free = needs(setup), hardware.free_memory()
    if sum(parts.values()) > free:
        raise UsageError(
            f"the run would need {sum(parts.values()) / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free; "
            f"the largest part is for {max(parts, key=parts.__getitem__)}"
        )
