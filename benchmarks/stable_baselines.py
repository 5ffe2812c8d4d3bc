"""Prints the steps per second of one Stable-Baselines3 run. race.py starts it in the peer's environment."""

import json
import sys
import time

import ale_py  # noqa: F401 - registers the games
from sb3_contrib import QRDQN
from stable_baselines3 import A2C, DQN
from stable_baselines3.common.env_util import make_atari_env, make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack

WARM_UP_SECONDS = 2


def main() -> None:
    job = json.loads(sys.argv[1])
    if job["game"].startswith("CartPole"):
        policy, games = "MlpPolicy", make_vec_env(job["game"], job["games"])
    else:
        policy, games = "CnnPolicy", VecFrameStack(make_atari_env(f"{job['game']}NoFrameskip-v4", job["games"]), 4)
    algorithm = {"A2C": A2C, "DQN": DQN, "QRDQN": QRDQN}[job["algorithm"]]
    model = algorithm(policy, games, device="cpu", **job["options"])
    marks = []

    def keep_going(*_: object) -> bool:
        marks.append((time.monotonic(), model.num_timesteps))
        return marks[-1][0] - marks[0][0] < job["seconds"]

    model.learn(10**9, callback=keep_going)
    (start, first), *_, (end, last) = [mark for mark in marks if mark[0] - marks[0][0] >= WARM_UP_SECONDS]
    print((last - first) / (end - start))


if __name__ == "__main__":
    main()
