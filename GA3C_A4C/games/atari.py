"""Atari on the plain emulator, which is faster than any of its wrappers."""

import numpy as np
from ale_py import Action, ALEInterface, LoggerMode, roms

from GA3C_A4C.Config import Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.games.base import Ending
from GA3C_A4C.games.frames import resize
from GA3C_A4C.games.names import ROMS

KWARGS = ("mode", "difficulty", "full_action_space")


def load_emulator(config: Config, seed: int) -> ALEInterface:
    ALEInterface.setLoggerMode(LoggerMode.Error)
    rom = roms.get_rom_path(ROMS[config.GAME])
    if not rom or not ALEInterface.isSupportedROM(rom):  # loading it would end the process
        raise UsageError(f"{config.GAME} has no one-player version in the emulator")
    emulator = ALEInterface()
    emulator.setInt("random_seed", seed)
    emulator.setFloat("repeat_action_probability", config.STICKY_ACTIONS)
    emulator.setInt("max_num_frames_per_episode", config.MAX_FRAMES)
    emulator.loadROM(rom)
    return emulator


class Atari:
    def __init__(self, config: Config, seed: int) -> None:
        options = config.GAME_KWARGS
        if unknown := options.keys() - KWARGS:
            raise UsageError(f"GAME_KWARGS: Atari takes {', '.join(KWARGS)}, not {', '.join(sorted(unknown))}")
        self._config = config
        self._random = np.random.default_rng(seed)
        self._emulator = emulator = load_emulator(config, seed)
        if "mode" in options:
            emulator.setMode(options["mode"])
        if "difficulty" in options:
            emulator.setDifficulty(options["difficulty"])
        full = options.get("full_action_space")
        self._actions = emulator.getLegalActionSet() if full else emulator.getMinimalActionSet()
        self.action_names = tuple(action.name for action in self._actions)
        self._screen, self._screen_before = np.zeros((2, *emulator.getScreenDims()), np.uint8)
        self._lives = 0
        self._idle_reward = 0

    def reset(self) -> np.ndarray:
        emulator = self._emulator
        emulator.reset_game()
        noops = self._random.integers(1, self._config.NOOP_MAX + 1) if self._config.NOOP_MAX else 0
        self._idle_reward = sum(emulator.act(Action.NOOP) for _ in range(noops))
        self._lives = emulator.lives()
        emulator.getScreenGrayscale(self._screen)
        return resize(self._screen, self._config)

    def step(self, action: int) -> tuple[np.ndarray, float, Ending | None]:
        config, emulator, joystick = self._config, self._emulator, self._actions[action]
        reward, self._idle_reward = self._idle_reward, 0
        for _ in range(config.FRAME_SKIP - 1):
            reward += emulator.act(joystick)  # does nothing once the game is over
        if config.MAX_POOLING:
            self._keep_screen()
        reward += emulator.act(joystick)
        emulator.getScreenGrayscale(self._screen)
        if config.MAX_POOLING:
            np.maximum(self._screen, self._screen_before, out=self._screen)
        return resize(self._screen, config), reward, self._ending()

    def close(self) -> None:
        pass

    def _keep_screen(self) -> None:
        self._emulator.getScreenGrayscale(self._screen_before)

    def _ending(self) -> Ending | None:
        emulator = self._emulator
        if emulator.game_over():
            return Ending.TERMINATED if emulator.game_over(with_truncation=False) else Ending.TRUNCATED
        before, self._lives = self._lives, emulator.lives()
        # Some games show no lives for a few frames before they end, which is one ending and not two.
        return Ending.LIFE_LOST if self._config.LIFE_LOSS_TERMINAL and 0 < self._lives < before else None
