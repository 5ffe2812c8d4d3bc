"""Bootstrapped returns."""

import numpy as np


def lambda_returns(rewards: np.ndarray, discounts: np.ndarray, lambdas: np.ndarray, values: np.ndarray) -> np.ndarray:
    """G[t] = rewards[t] + discounts[t] · ((1 − lambdas[t]) · values[t] + lambdas[t] · G[t + 1]).

    rewards, discounts, lambdas: [T]. A λ of 0 ends a rollout, so many can lie end to end; the last λ must be 0.
    values: [T, atoms], of the state that step t leads to. Each atom gets a return of its own.
    Returns [T, atoms].
    """
    returns = rewards[:, None] + (discounts * (1 - lambdas))[:, None] * values
    # A scan by doubling: after each round, returns[t] holds twice as many terms, and carry[t] weighs the rest.
    carry = discounts * lambdas
    reach = 1
    while carry.any():
        returns[:-reach] += carry[:-reach, None] * returns[reach:]
        carry[:-reach] *= carry[reach:]
        reach *= 2
    return returns
