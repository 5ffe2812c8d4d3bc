"""The compiled prediction and update. TensorFlow loads with the first learner."""

from typing import TYPE_CHECKING

import numpy as np

from GA3C_A4C.settings.resolution import Setup

if TYPE_CHECKING:
    from GA3C_A4C.learners.base import Learner


def make_learner(setup: Setup, random: np.random.Generator) -> "Learner":
    from GA3C_A4C.learners.actor_critic import ActorCritic
    from GA3C_A4C.learners.dqn import DQN

    return (DQN if setup.config.ALGORITHM == "dqn" else ActorCritic)(setup, random)
