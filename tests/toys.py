"""Small games with known answers, and games that misbehave. Tests name them as toys:Name-v0."""

import multiprocessing
import os
import signal
import sys
import time
from pathlib import Path

import gymnasium
import numpy as np
from gymnasium import spaces


class Toy(gymnasium.Env):
    """Shows a random cue for `length` steps, and pays 1 on the last if that action matches it."""

    action_space = spaces.Discrete(2)
    observation_space = spaces.Box(0, 1, (3,))

    def __init__(self, length=1):
        self.length = length

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.time, self.cue = 0, int(self.np_random.integers(2))
        return self.observe(), {}

    def step(self, action):
        assert self.time < self.length, "stepped after the end"
        self.time += 1
        reward = self.reward(action)
        return self.observe(), reward, self.time == self.length, False, {}

    def observe(self):
        return np.array([self.cue, 1 - self.cue, self.time / self.length], np.float32)

    def reward(self, action):
        return float(self.time == self.length and action == self.cue)


class Picture(Toy):
    """The cue is a bright half of an image."""

    def __init__(self, shape=(30, 40, 3), dtype="uint8", high=255):
        super().__init__()
        self.observation_space = spaces.Box(0, high, tuple(shape), np.dtype(dtype))

    def observe(self):
        space = self.observation_space
        image = np.zeros(space.shape, space.dtype)
        np.array_split(image, 2, axis=1)[self.cue][:] = space.high.max()
        return image


class Structured(Toy):
    action_space = spaces.MultiDiscrete([2, 3], start=[1, -1])
    observation_space = spaces.Dict(cue=spaces.Discrete(2), board=spaces.Box(0, 2, (2, 2), np.uint8))

    def observe(self):
        return {"cue": self.cue, "board": np.full((2, 2), 2, np.uint8)}

    def reward(self, action):
        assert self.action_space.contains(action)
        return float(10 * action[0] + action[1])


class Named(Toy):
    def __init__(self, names):
        super().__init__()
        self.get_action_meanings = lambda: names


class Wage(Toy):
    """Pays the same for every step."""

    def __init__(self, length=7, wage=0.9):
        super().__init__(length)
        self.wage = wage

    def reward(self, action):
        return self.wage


class Endless(Wage):
    """Pays 1 a step and never ends."""

    def __init__(self):
        super().__init__(length=float("inf"), wage=1.0)


class Lottery(Toy):
    """Pays a draw from a skewed or a two-peaked distribution."""

    def __init__(self, shape):
        super().__init__()
        self.shape = shape

    def reward(self, action):
        if self.shape == "skewed":
            return self.np_random.exponential()
        return self.np_random.choice([-1, 2]) + self.np_random.uniform(-0.25, 0.25)


class Diary(Toy):
    """Shows its name and the time, pays random rewards, and ends at random in either way."""

    observation_space = spaces.Box(-np.inf, np.inf, (3,))
    action_space = spaces.Discrete(3)

    def __init__(self, ending=0.15):
        super().__init__()
        self.ending = ending
        self.games = {}  # name: (observations, actions, rewards, [whether it terminated])

    def reset(self, *, seed=None, options=None):
        gymnasium.Env.reset(self, seed=seed)
        self.name, self.time = int(self.np_random.integers(2**20)), 0
        self.games[self.name] = ([self.observe()], [], [], [])
        return self.observe(), {}

    def step(self, action):
        observations, actions, rewards, terminated = self.games[self.name]
        assert not terminated, "stepped after the end"
        self.time += 1
        observations.append(self.observe())
        actions.append(action)
        rewards.append(self.np_random.uniform(-2, 2))
        if self.np_random.random() < self.ending:
            terminated.append(self.np_random.random() < 0.5)
        return self.observe(), rewards[-1], terminated == [True], terminated == [False], {}

    def observe(self):
        return np.array([self.name / 2**20, self.time / 16, np.sin(self.name + self.time)], np.float32)


class Faulty(Wage):
    """Fails at its 200th step: each time, or only while the file `once` does not exist."""

    def __init__(self, fault, once=None, length=7):
        super().__init__(length)
        if fault == "hang at the start":
            time.sleep(600)
        self.fault, self.once, self.steps = fault, once and Path(once), 0

    def step(self, action):
        is_agent = multiprocessing.current_process().name.startswith("agent")  # play runs its game itself
        assert not (is_agent and "tensorflow" in sys.modules), "an agent has loaded TensorFlow"
        observation, reward, *rest = super().step(action)
        self.steps += 1
        if self.steps != 200 or (self.once and self.once.exists()):
            return observation, reward, *rest
        if self.once:
            self.once.touch()
        match self.fault:
            case "raise":
                raise ValueError("the toy broke")
            case "crash":
                os.kill(os.getpid(), signal.SIGSEGV)
            case "hang":
                time.sleep(600)
            case "observation":
                observation[0] = np.nan
            case "reward":
                reward = np.nan
            case "loss":
                reward = 1e38
        return observation, reward, *rest


class Uneven(Wage):
    """Lasts 1 step or 200, at even odds."""

    def reset(self, *, seed=None, options=None):
        start = super().reset(seed=seed)
        self.length, self.wage = (1, 200)[self.cue], 1
        return start


class Census(Toy):
    """Pays for each thread of its process."""

    def reward(self, action):
        return len(list(Path("/proc/self/task").iterdir()))


def wide_torso(x):
    import keras

    return keras.layers.Dense(37, activation="relu")(x)


for toy in (Toy, Uneven, Picture, Structured, Named, Wage, Lottery, Diary, Faulty, Census):
    gymnasium.register(f"{toy.__name__}-v0", toy)
gymnasium.register("Endless-v0", Endless, max_episode_steps=4)
