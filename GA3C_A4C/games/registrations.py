"""Carries a game that a script or a notebook has registered to the agents, which run neither."""

from dataclasses import replace
from typing import Any

import cloudpickle
import gymnasium
from gymnasium.envs.registration import load_env_creator


def pack(game: str) -> bytes:
    spec = gymnasium.registry.get(game)
    if spec and isinstance(spec.entry_point, str) and spec.entry_point.startswith("__main__:"):
        creator: Any = load_env_creator(spec.entry_point)
        spec = replace(spec, entry_point=creator)
    return cloudpickle.dumps({game: spec} if spec else {})


def unpack(registration: bytes) -> None:
    gymnasium.registry.update(cloudpickle.loads(registration))
