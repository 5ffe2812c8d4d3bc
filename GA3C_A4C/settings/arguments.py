"""KEY=VALUE words, read and written."""

import json
from collections.abc import Iterable
from typing import Any

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError

ALIASES = {"ATARI_GAME": "GAME"}

# GA3C's settings that have no meaning here, and what takes their place.
REPLACED = {
    "PLAY_MODE": "this command only trains; leave it out",
    "TRAIN_MODELS": "type LEARNING_RATE_START=0 to play without learning",
    "LOAD_CHECKPOINT": "type `resume RUN` to continue a run",
    "LOAD_EPISODE": "type `resume RUN`, which takes the newest file in RUN/checkpoints",
    "SAVE_MODELS": "checkpoints are always written; SAVE_FREQUENCY says how often",
    "NETWORK_NAME": "type RUN_DIR=name to name a run",
    "RESULTS_FILENAME": "type RUN_DIR=name, and read results.txt in that folder",
    "DUAL_RMSPROP": "type SHARED_LAYERS=False to give the policy and the critic optimiser state of their own",
    "MIN_POLICY": "type a larger BETA_START to keep the policy exploring",
    "USE_LOG_SOFTMAX": "type LOG_EPSILON=1e-30 to take the floor from under log-probabilities",
    "TENSORBOARD_UPDATE_FREQUENCY": "events are written every few seconds; leave it out",
    "DYNAMIC_SETTINGS_STEP_WAIT": "DYNAMIC_SETTINGS=True needs no other setting",
    "DYNAMIC_SETTINGS_INITIAL_WAIT": "DYNAMIC_SETTINGS=True needs no other setting",
}


def parse(words: Iterable[str]) -> dict[str, Any]:
    """The values that `words` give, by setting, still as text."""
    values: dict[str, Any] = {}
    for word in words:
        key, equals, value = word.partition("=")
        if not equals or not key:
            raise UsageError(f"'{word}' is not a setting; write settings as KEY=VALUE, with no space around the =")
        name = key.strip().lstrip("-").replace("-", "_").upper()
        name = ALIASES.get(name, name)
        if name in REPLACED:
            raise UsageError(f"GA3C's {name} is not a setting here: {REPLACED[name]}")
        values[name] = value
    return values


def spell(name: str, value: Any) -> str:
    """A setting as one would type it."""
    if isinstance(value, tuple):
        return f"{name}={','.join(value)}"
    return f"{name}={json.dumps(value) if isinstance(value, dict) else value}"


def settings_help() -> str:
    lines = []
    for name, field in Config.model_fields.items():
        choices = " | ".join(Config.choices(name))
        lines += [f"  {spell(name, field.default)}" + (f"   ({choices})" if choices else "")]
        lines += [f"      {field.description}"]
    return "\n".join(lines)
