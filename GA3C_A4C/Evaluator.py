"""Plays test games on agents of their own, without learning."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from GA3C_A4C import hardware
from GA3C_A4C.AgentPool import AgentPool
from GA3C_A4C.algorithms.meta_actions import NO_ACTION
from GA3C_A4C.Experience import Episode, Experience, Order
from GA3C_A4C.PredictionQueue import PredictionQueue
from GA3C_A4C.runs.display import say
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.Worker import PATIENCE

if TYPE_CHECKING:
    from GA3C_A4C.learners.base import Learner

MOST_GAMES = 128  # at once. It does not follow the machine, so neither do a seed's games
TEST_SALT = 2**62  # beyond the salts of training, which are step counts


class Evaluator(ExitStack):
    """Each game has a quota of episodes, and all are played to their end: the first to finish would be the shortest."""

    def __init__(self, setup: Setup, episodes: int, greedy: bool, seed: int, salt: int = 0) -> None:
        super().__init__()
        games = min(episodes, MOST_GAMES)
        play_only = {"SYNC": False, "TIME_MAX": 1, "TRAINING_MIN_BATCH_SIZE": 0, "RATIO_CLIP": None}
        scale = {"SEED": seed, "AGENTS": games, "AGENT_PROCESSES": hardware.agent_processes(games)}
        setup = replace(setup, config=setup.config.model_copy(update=play_only | scale))
        self._quotas = [len(share) for share in np.array_split(range(episodes), games)]
        self._greedy, self._random = greedy, np.random.default_rng([seed, TEST_SALT + salt])
        self._experience, self._queue = Experience(setup), PredictionQueue()
        self._agents = AgentPool(setup, self._experience, self._queue, TEST_SALT + salt, say, overlap=False)
        self.callback(self._agents.stop)
        self._agents.start()

    def play(self, learner: "Learner", go_on: Callable[[int], bool]) -> list[Episode] | None:
        """The next episodes, in the order of the games. None if `go_on`, given their count so far, says no."""
        states, choices = self._experience.states.array, self._experience.steps.array["choice"]
        episodes: list[Episode] = []
        left, watched = np.array(self._quotas), time.monotonic()
        while left.any():
            if not go_on(len(episodes)):
                return None
            if time.monotonic() - watched > PATIENCE:
                self._agents.watch(PATIENCE)
                watched = time.monotonic()
            requests = self._queue.take_all(self._agents.groups)  # in lockstep, so that a seed fixes the scores
            for episode in (episode for request in requests.values() for episode in request.episodes):
                episodes.append(episode)
                left[episode.game] -= 1
            rows = np.array([row for request in requests.values() for row in request.decide], int)
            choices[rows] = NO_ACTION  # a game that has met its quota waits at its first state
            if len(rows := rows[left[self._experience.game_of(rows)] > 0]):
                choices[rows] = learner.choose(states[rows], self._greedy, self._random).choices
            self._queue.answer(requests, Order(dependent=False))
        return sorted(episodes, key=lambda episode: episode.game)
