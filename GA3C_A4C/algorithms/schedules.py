"""How far a run has come, and what depends on that."""

from typing import NamedTuple

from GA3C_A4C.Config import Config


class Schedule(NamedTuple):
    learning_rate: float
    beta: float
    epsilon: float


def budget_shares(config: Config, steps: int, episodes: int, seconds: float) -> dict[str, float]:
    """The share spent of each budget that is set."""
    budgets = {
        "steps": (steps, config.STEPS),
        "episodes": (episodes, config.EPISODES),
        "minutes": (seconds / 60, config.MINUTES),
    }
    return {name: spent / budget for name, (spent, budget) in budgets.items() if budget}


def schedule_at(config: Config, progress: float, steps: int, episodes: int) -> Schedule:
    """`progress` is the share spent of the budget that is furthest along."""
    annealed = steps / config.ANNEALING_STEP_COUNT if config.ANNEALING_STEP_COUNT else progress
    if config.ANNEALING_EPISODE_COUNT:
        annealed = episodes / config.ANNEALING_EPISODE_COUNT
    return Schedule(
        _between(config.LEARNING_RATE_START, config.LEARNING_RATE_END, annealed),
        _between(config.BETA_START, config.BETA_END, annealed),
        _between(config.EPSILON_START, config.EPSILON_END, steps / config.EXPLORATION_STEPS),
    )


def _between(start: float, end: float, share: float) -> float:
    return start + (end - start) * min(1.0, share)
