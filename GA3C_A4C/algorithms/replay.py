"""The replay, and the Q-learning targets that each update mode draws from it."""

from typing import NamedTuple

import numpy as np

from GA3C_A4C.algorithms.meta_actions import NO_ACTION, MetaActions
from GA3C_A4C.algorithms.rollouts import Batch
from GA3C_A4C.Config import Config

STEP = np.dtype([("action", np.int32), ("choice", np.int32), ("reward", np.float32), ("terminal", np.bool_)])


class Transitions(NamedTuple):
    """Each pair regresses Q(state, meta-action) to a target: reward + discount · max Q(next state, ·)."""

    states: np.ndarray  # [B, ...]
    next_states: np.ndarray  # [targets, ...]
    rewards: np.ndarray  # [targets]
    discounts: np.ndarray  # [targets]
    pair_state: np.ndarray  # [pairs] indices
    pair_action: np.ndarray
    pair_target: np.ndarray


class Replay:
    """A ring of rows for each game, in the order of play, so that a state is a row's frame and those before it.

    A row without an action holds only a frame: the history of a game's first state, or its last state.
    """

    def __init__(self, config: Config, actions: MetaActions, frame_shape: tuple[int, ...], dtype: np.dtype) -> None:
        self._config, self._actions = config, actions
        self._size = config.REPLAY_SIZE // config.AGENTS
        self._frames = np.zeros((config.AGENTS * self._size, *frame_shape), dtype)
        self._steps = np.zeros(len(self._frames), STEP)
        self._written = np.zeros(config.AGENTS, np.int64)  # positions count on; rows wrap around
        self._serials: dict[int, int] = {}

    def add(self, batch: Batch) -> None:
        stack, steps = self._config.STACKED_FRAMES, batch.steps[list(STEP.names or ())].astype(STEP)
        frames = batch.states.reshape(*batch.states.shape[:-1], stack, -1)  # [rows, ..., stack, channels]
        ends = np.flatnonzero(~batch.is_step) + 1
        for (game, serial), start, end in zip(batch.origins, [0, *ends], ends, strict=False):
            if self._serials.get(game) == serial - 1:
                self._written[game] -= 1  # the last state of the rollout before is this one's first
            else:
                history = np.moveaxis(frames[start], -2, 0)[:-1]
                self._write(game, history, np.array((NO_ACTION, NO_ACTION, 0, False), STEP))
            self._write(game, frames[start:end, ..., -1, :], steps[start:end])
            self._serials[game] = serial

    def sample(self, dependent: bool, random: np.random.Generator) -> Transitions:
        """Uniform over the steps for DU, and over the decisions for IU."""
        wanted, history = self._config.REPLAY_BATCH_SIZE, self._config.STACKED_FRAMES - 1
        oldest = np.maximum(0, self._written - self._size) + history
        totals = np.maximum(0, self._written - oldest).cumsum()
        found = np.empty((2, 0), np.int64)
        while found.shape[1] < wanted:
            draws = random.integers(totals[-1], size=2 * wanted)
            games = totals.searchsorted(draws, side="right")
            positions = self._written[games] - (totals[games] - draws)
            steps = self._steps[self._rows(games, positions)]
            usable = (steps["action"] != NO_ACTION) & (dependent | (steps["choice"] != NO_ACTION))
            found = np.concatenate([found, [games[usable], positions[usable]]], axis=1)
        return self.transitions(found[0, :wanted], found[1, :wanted], dependent)

    def transitions(self, games: np.ndarray, positions: np.ndarray, dependent: bool) -> Transitions:
        """games, positions: [B]."""
        actions, gamma = self._actions, self._config.DISCOUNT
        samples, ahead = np.arange(len(games)), np.arange(actions.longest)
        steps = self._steps[self._rows(games[:, None], positions[:, None] + ahead)]  # [B, longest]
        # The steps that follow on from the first, up to a termination, a time limit or the newest row.
        follows = steps["action"] != NO_ACTION
        follows[:, 1:] &= ~steps["terminal"][:, :-1]
        follows = np.logical_and.accumulate(follows, axis=1)
        available = follows.sum(axis=1)

        if dependent:  # a target for each length. A prefix that terminates stands for all of its extensions
            terminated = steps["terminal"][samples, available - 1]
            compared = np.where(terminated, available, actions.longest)
            pair_state, pair_action = actions.played(np.where(follows, steps["action"], NO_ACTION), compared).nonzero()
            pair_target = (
                pair_state * actions.longest + np.minimum(actions.lengths[pair_action], available[pair_state]) - 1
            )
            source, lengths = samples.repeat(actions.longest), np.minimum(ahead + 1, available[:, None]).ravel()
        else:  # one target, for as much of the chosen meta-action as was played
            pair_state = pair_target = source = samples
            pair_action = steps["choice"][:, 0].astype(np.int64)
            lengths = np.minimum(actions.lengths[pair_action], available)

        rewards = (steps["reward"] * gamma**ahead).cumsum(axis=1)[source, lengths - 1]
        discounts = np.where(steps["terminal"][source, lengths - 1], 0, gamma**lengths)
        return Transitions(
            self._states(games, positions),
            self._states(games[source], positions[source] + lengths),
            rewards.astype(np.float32),
            discounts.astype(np.float32),
            pair_state,
            pair_action,
            pair_target,
        )

    def _rows(self, games: np.ndarray | int, positions: np.ndarray) -> np.ndarray:
        return games * self._size + positions % self._size

    def _write(self, game: int, frames: np.ndarray, steps: np.ndarray) -> None:
        rows = self._rows(game, self._written[game] + np.arange(len(frames)))
        self._frames[rows], self._steps[rows] = frames, steps
        self._written[game] += len(frames)

    def _states(self, games: np.ndarray, positions: np.ndarray) -> np.ndarray:
        ages = reversed(range(self._config.STACKED_FRAMES))
        return np.concatenate([self._frames.take(self._rows(games, positions - age), axis=0) for age in ages], axis=-1)
