"""Races GA3C-A4C against its peers on the same work.

From the checkout, after one ./run.sh: PYTHONPATH=. .venv/bin/python benchmarks/race.py [RACE ...]
The peers are installed from PyPI on first use, each in an environment of its own.
"""

import argparse
import itertools
import json
import os
import re
import signal
import subprocess
import tempfile
import venv
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from GA3C_A4C import hardware
from GA3C_A4C.Config import Config
from GA3C_A4C.experiments.bench import CASES
from GA3C_A4C.experiments.measure import bare_emulator, measure_run
from GA3C_A4C.games.names import ROMS
from GA3C_A4C.settings.resolution import resolve

HERE = Path(__file__).parent
PEERS = {
    "sample-factory": ["sample-factory==2.1.1", "envpool==0.8.4", "numpy<2", "gymnasium<1", "shimmy<2"],
    "stable-baselines3": ["stable-baselines3", "sb3-contrib", "ale-py==0.12.1", "opencv-python-headless"],
}
SECONDS = 12  # of each run
SAMPLE_FACTORY_REPORT = re.compile(r"\[(\d{4}-[^]]+)\].*Total num frames: (\d+)")


class Race(NamedTuple):
    peers: dict[str, Callable[[], float]]  # set-ups, of which the fastest counts
    ours: dict[str, dict[str, Any]]


def peer_python(name: str) -> Path:
    folder = HERE / ".peers" / name
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([folder / "bin/python", "-m", "pip", "install", "-q", "torch==2.13.0", *PEERS[name]], check=True)
        (folder / "installed").touch()
    return folder / "bin/python"


def sample_factory(game: str, workers: int, games_each: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        options = (
            f"--env=atari_{ROMS[game].replace('_', '')} --device=cpu --num_workers={workers} --env_agents={games_each} "
            "--encoder_conv_architecture=convnet_impala --encoder_conv_mlp_layers 256 --num_epochs=1 --rollout=16 "
            "--batch_size=128 --num_batches_per_epoch=4"
        )
        module = "sf_examples.envpool.atari.train_envpool_atari"
        command = [peer_python("sample-factory"), "-m", module, *options.split(), f"--train_dir={folder}"]
        pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, process_group=0, **pipes) as peer:
            try:  # it ignores its own time limit
                # Its reports count emulator frames, every 5 s. The first two with any are its warm-up.
                matches = filter(None, map(SAMPLE_FACTORY_REPORT.search, peer.stdout))
                reports = ((datetime.fromisoformat(match[1]), int(match[2])) for match in matches if int(match[2]))
                (start, first), *_, (end, last) = itertools.islice(reports, 1, 5)
            finally:
                os.killpg(peer.pid, signal.SIGKILL)
    return (last - first) / 4 / (end - start).total_seconds()


def stable_baselines(algorithm: str, game: str, games: int, **options: Any) -> float:
    job = {"algorithm": algorithm, "game": game, "games": games, "seconds": SECONDS, "options": options}
    command = [peer_python("stable-baselines3"), "-I", HERE / "stable_baselines.py", json.dumps(job)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1])


def races(game: str) -> dict[str, Race]:
    cores = hardware.cores()
    atari = {"GAME": game, "PROTOCOL": "deepmind"}  # as both peers play it
    nature = atari | {"NETWORK": "nature", "UPDATE_MODE": "off"}
    cartpole = {"GAME": "CartPole", "UPDATE_MODE": "off"}

    def in_both_precisions(settings: dict[str, Any]) -> dict[str, dict[str, Any]]:
        return {f"PRECISION={precision}": settings | {"PRECISION": precision} for precision in ("float32", "auto")}

    def against(algorithm: str, games: int, ours: dict[str, Any], name: str = game, **options: Any) -> Race:
        return Race({algorithm: partial(stable_baselines, algorithm, name, games, **options)}, ours)

    dqn = nature | {"ALGORITHM": "dqn", "AGENTS": 16, "REPLAY_SIZE": 20_000, "REPLAY_START": 100}
    replay = {"buffer_size": 20_000, "learning_starts": 100, "batch_size": 32}
    replay |= {"train_freq": 1, "gradient_steps": 4}  # for a step of 16 games: an update every 4 steps
    return {
        "sample-factory": Race(
            {
                f"{workers} workers of {games} games": partial(sample_factory, game, workers, games)
                for workers, games in ((cores, 32), (cores, 16), (max(1, cores // 2), 64))
            },
            {case: CASES[case] | atari for case in ("off", "du", "float32")},
        ),
        "cartpole-defaults": against("A2C", 1, {"defaults": {"GAME": "CartPole"}}, "CartPole-v1"),
        "cartpole": against(
            "A2C",
            32,
            {"batches of 160": cartpole | {"TRAINING_MIN_BATCH_SIZE": 160}},
            "CartPole-v1",
            policy_kwargs={"net_arch": [64, 64, 64]},
        ),
        "a2c": against("A2C", 16, in_both_precisions(nature | {"SYNC": True, "AGENTS": 16})),
        "dqn": against("DQN", 16, in_both_precisions(dqn), **replay),
        "qr-dqn": against(
            "QRDQN", 16, in_both_precisions(dqn | {"CRITIC": "quantile"}), policy_kwargs={"n_quantiles": 64}, **replay
        ),
    }


def run_race(race: Race, repeats: int) -> None:
    trials = {name: peer() for name, peer in race.peers.items()}
    best = max(trials, key=trials.__getitem__)
    theirs, ours = [trials[best]], {name: [] for name in race.ours}
    for repeat in range(repeats):  # in turns, so that a change in the machine hits both
        if repeat:
            theirs.append(race.peers[best]())
        for name, settings in race.ours.items():
            ours[name].append(measure_run(settings | {"MINUTES": SECONDS / 60}).steps_per_s)
    lines = {f"peer, {name}": theirs if name == best else [speed] for name, speed in trials.items()}
    for name, speeds in (lines | {f"ours, {name}": speeds for name, speeds in ours.items()}).items():
        runs = " ".join(f"{speed:,.0f}" for speed in speeds)
        print(f"  {name:<32}{median(speeds):8,.0f} steps/s {median(speeds) / median(theirs):6.2f}x   ({runs})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"{', '.join(races('Pong'))}; all by default")
    parser.add_argument("--game", default="Pong", choices=ROMS, metavar="GAME")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    known = races(arguments.game)
    if unknown := set(arguments.races) - set(known):
        parser.error(f"no race named {', '.join(unknown)}")
    bare = bare_emulator(resolve(Config(GAME=arguments.game)).config)
    print(f"{arguments.game} on {hardware.cores()} cores. Bare emulator: {bare:,.0f} steps/s")
    for name in arguments.races or known:
        print(name, flush=True)
        run_race(known[name], arguments.repeats)


if __name__ == "__main__":
    main()
