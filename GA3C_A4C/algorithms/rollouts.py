"""Batches of rollouts, and the samples that each update mode makes of them."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from GA3C_A4C.algorithms.meta_actions import NO_ACTION, MetaActions
from GA3C_A4C.algorithms.returns import lambda_returns
from GA3C_A4C.Config import Config


def step_dtype(config: Config, actions: MetaActions) -> np.dtype:
    """What is known about one state, and the basic step taken from it."""
    return np.dtype(
        [
            # From the predictor
            ("choice", np.int32),  # the meta-action sampled here; NO_ACTION in the middle of one
            ("version", np.int64),  # updates made before the prediction
            ("value", np.float32, (atoms(config),)),
            ("policy", np.float32, (len(actions) if config.RATIO_CLIP else 0,)),  # only ratios need it
            # From the agent
            ("action", np.int32),
            ("reward", np.float32),  # clipped
            ("terminal", np.bool_),  # the return ends with this step
        ],
        align=True,
    )


def atoms(config: Config) -> int:
    """Numbers that the critic gives for one value."""
    return config.QUANTILES if config.CRITIC == "quantile" else 1


class Origin(NamedTuple):
    game: int
    serial: int  # one more than that of the game's last rollout, if this one goes on from it


@dataclass(frozen=True)
class Batch:
    """Rollouts end to end. Each closes with a row for the state that it led to, whose action is NO_ACTION."""

    steps: np.ndarray  # [rows] of step_dtype
    states: np.ndarray  # [samples, ...], of the rows that `is_sample` marks; for a replay, of all rows
    dependent: bool  # DU, or else IU. With basic actions only they are the same
    origins: list[Origin]  # of each rollout

    @property
    def is_step(self) -> np.ndarray:
        return self.steps["action"] != NO_ACTION

    @property
    def is_decision(self) -> np.ndarray:
        return self.is_step & (self.steps["choice"] != NO_ACTION)

    @property
    def is_sample(self) -> np.ndarray:
        return self.is_step if self.dependent else self.is_decision


class Samples(NamedTuple):
    """What the loss needs. It no longer shows which update mode made it."""

    states: np.ndarray  # [B, ...]
    credit: np.ndarray  # [B, A⁺]: 1 for each meta-action that gets the sample's advantage
    returns: np.ndarray  # [B, atoms]
    old_values: np.ndarray  # [B, atoms], as predicted in play
    old_policy: np.ndarray  # [B, A⁺], or [B, 0] without RATIO_CLIP


def make_samples(batch: Batch, actions: MetaActions, config: Config) -> Samples:
    steps, is_sample, is_step = batch.steps, batch.is_sample, batch.is_step
    goes_on = is_step[:-1] & is_step[1:]
    inside_sample = goes_on & ~is_sample[1:]  # under IU, the next step belongs to the same meta-action
    discounts = np.where(steps["terminal"][:-1], 0, config.DISCOUNT)
    if config.IU_DISCOUNT == "decision":
        discounts[inside_sample] = 1
    lambdas = np.where(inside_sample, 1, config.GAE_LAMBDA * goes_on)
    returns = lambda_returns(steps["reward"][:-1], discounts, lambdas, steps["value"][1:])

    rows = np.flatnonzero(is_sample)
    if batch.dependent:
        credit = actions.played(steps["action"].take(rows[:, None] + np.arange(actions.longest), mode="clip"))
    else:
        credit = steps["choice"][rows, None] == np.arange(len(actions))
    numbers = (credit, returns[rows], steps["value"][rows], steps["policy"][rows])
    return Samples(batch.states, *(array.astype(np.float32, copy=False) for array in numbers))
