"""Finds the game that a name means."""

import re
from typing import NamedTuple

import gymnasium
from ale_py import roms

from GA3C_A4C.errors import UsageError, suggest

ROMS = {rom.title().replace("_", ""): rom for rom in roms.get_all_rom_ids()}  # SpaceInvaders: space_invaders
ATARI_ID = re.compile(r"(?:ale/)?(?P<game>.+?)(?:noframeskip|deterministic)?(?:v(?P<version>[045]))?")
STICKY_ACTIONS_OF_VERSION = {"0": 0.25, "4": 0.0, "5": 0.25}


class GameName(NamedTuple):
    id: str  # the usual spelling
    is_atari: bool = False
    sticky_actions: float | None = None  # where the id states them


def find_game(text: str) -> GameName:
    if ":" in text:
        return GameName(text)
    specs = [spec for spec in gymnasium.registry.values() if "ale_py" not in str(spec.entry_point)]
    specs.sort(key=lambda spec: spec.version or 0)
    ids = {_plain(spec.id): spec.id for spec in specs}
    newest = {_plain(spec.id.removesuffix(f"-v{spec.version}")): spec.id for spec in specs}
    atari = {name.lower(): name for name in ROMS}

    name = _plain(text)
    if name in ids:
        return GameName(ids[name])
    if (match := ATARI_ID.fullmatch(name)) and match["game"] in atari:
        return GameName(atari[match["game"]], True, STICKY_ACTIONS_OF_VERSION.get(match["version"]))
    if name in newest:
        return GameName(newest[name])
    raise UsageError(f"unknown game '{text}'{suggest(text, [*ROMS, *ids.values()])}")


def _plain(name: str) -> str:
    return re.sub(r"[-_.' ]", "", name).lower()
