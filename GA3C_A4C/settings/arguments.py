"""KEY=VALUE words, read and written."""

import json
import os
import re
import shlex
from collections.abc import Iterable
from typing import Any

from GA3C_A4C.errors import UsageError
from GA3C_A4C.settings.types import Settings

PROGRAM = shlex.quote(os.environ.get("A4C_COMMAND", "a4c"))
ALIASES = {"ATARI_GAME": "GAME"}

# GA3C's settings that have no meaning here, and what takes their place.
REPLACED = {
    "PLAY_MODE": "type `play RUN` for a video, or `eval RUN` for scores",
    "TRAIN_MODELS": "type `eval RUN` to play without learning",
    "LOAD_CHECKPOINT": "type `resume RUN` to continue a run",
    "LOAD_EPISODE": "type `resume RUN` for the newest checkpoint, or `eval RUN CHECKPOINT=name` for another",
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


def is_setting(word: str) -> bool:
    """Or else a path, which may hold = too."""
    return bool(re.match(r"\s*[\w-]*=", word)) and not os.path.exists(word)  # noqa: PTH110 - Path's fails on long words


def spell(name: str, value: Any) -> str:
    """A setting as one would type it."""
    if isinstance(value, tuple | list):
        return f"{name}={','.join(value)}"
    return f"{name}={json.dumps(value) if isinstance(value, dict) else value}"


def settings_help(settings: type[Settings]) -> list[str]:
    lines = []
    for name, field in settings.model_fields.items():
        choices = " | ".join(settings.choices(name))
        lines += [f"  {spell(name, field.default)}" + (f"   ({choices})" if choices else "")]
        lines += [f"      {field.description}"]
    return lines
