"""The enlarged action set A⁺, and which of its members a trajectory contains."""

import itertools
from collections.abc import Sequence
from typing import Self

import numpy as np

from GA3C_A4C.errors import UsageError

MAX_ACTIONS = 10_000
MAX_LENGTH = 32
NO_ACTION = -1


class MetaActions:
    """Sequences of basic actions, by length and then lexicographically. The basic actions keep their numbers."""

    def __init__(self, sequences: Sequence[tuple[int, ...]], basic_names: Sequence[str]) -> None:
        self.sequences = sorted(set(sequences), key=lambda sequence: (len(sequence), sequence))
        self.names = ["+".join(basic_names[action] for action in sequence) for sequence in self.sequences]
        self.lengths = np.array([len(sequence) for sequence in self.sequences])
        self.longest = len(self.sequences[-1])
        _check_size("the action set", len(self), self.longest)
        self._table = np.array([[*s, *[NO_ACTION] * (self.longest - len(s))] for s in self.sequences])  # [A⁺, longest]

    @classmethod
    def up_to(cls, longest: int, basic_names: Sequence[str]) -> Self:
        """Every sequence of 1 to `longest` basic actions."""
        basic = range(len(basic_names))
        _check_size(f"ANTICIPATION={longest}", len(basic), longest)
        lengths = range(1, longest + 1)
        _check_size(f"ANTICIPATION={longest}", sum(len(basic) ** length for length in lengths), longest)
        return cls([s for length in lengths for s in itertools.product(basic, repeat=length)], basic_names)

    @classmethod
    def named(cls, names: Sequence[str], basic_names: Sequence[str]) -> Self:
        """The basic actions, and sequences written as RIGHT+FIRE, or by number as 2+1."""
        numbers = {key: action for action, name in enumerate(basic_names) for key in (str(action), name)}
        sequences = []
        for name in names:
            parts = name.split("+")
            if unknown := [part for part in parts if part not in numbers]:
                raise UsageError(f"META_ACTIONS: no action '{unknown[0]}'; this game has {', '.join(basic_names)}")
            if len(parts) == 1:
                raise UsageError(f"META_ACTIONS: {name} is a basic action; join two or more with +")
            sequences.append(tuple(numbers[part] for part in parts))
        return cls([(action,) for action in range(len(basic_names))] + sequences, basic_names)

    def __len__(self) -> int:
        return len(self.sequences)

    def played(self, actions: np.ndarray, compared: np.ndarray | None = None) -> np.ndarray:
        """The members that trajectories begin with, whether or not they were chosen as one.

        actions: [B, longest] basic actions, NO_ACTION where the trajectory has ended.
        compared: [B] how many of them to compare. A member may then go on in any way.
        Returns [B, A⁺] bool.
        """
        played = np.ones((len(actions), len(self)), bool)
        for k in range(self.longest):
            agrees = (self._table[:, k] == actions[:, k, None]) | (self.lengths <= k)
            played &= agrees if compared is None else agrees | (compared[:, None] <= k)
        return played


def sample(policy: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """policy: [B, A⁺] probabilities. Returns [B] draws."""
    cumulative = policy.cumsum(axis=1)
    return (cumulative > random.random((len(policy), 1)) * cumulative[:, -1:]).argmax(axis=1)


def _check_size(source: str, size: int, longest: int) -> None:
    if longest > MAX_LENGTH:
        raise UsageError(f"{source} has sequences of {longest:,} actions; the limit is {MAX_LENGTH}")
    if size > MAX_ACTIONS:
        raise UsageError(f"{source} gives {size:,} meta-actions; the limit is {MAX_ACTIONS:,}")
