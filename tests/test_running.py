"""Budgets, the run folder, stopping and resuming, on real processes."""

import json
import os
import pty
import resource
import signal
import subprocess
import termios
from contextlib import suppress

import numpy as np
import psutil
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from GA3C_A4C.runs import recorder
from GA3C_A4C.runs.checkpoints import load
from helpers import COMMAND, ENVIRONMENT, a4c, is_gone, succeed, wait_until

CARTPOLE = {"GAME": "CartPole", "UPDATE_MODE": "switch", "SWITCH_AT": 0.5}


def test_atari_run_fills_its_folder(run):
    output = run.train(GAME="SpaceInvaders", UPDATE_MODE="switch", AGENTS=4, STEPS=4000, PRINT_STATS_FREQUENCY=1).stdout
    assert output.startswith("Device: ")
    assert "[Episode:       2 Score:" in output
    config, summary, metrics = run.json("config"), run.json("summary"), run.table("metrics")
    assert (config["GAME"], config["NETWORK"], config["format_version"]) == ("SpaceInvaders", "a3c", 2)
    assert "auto" not in config.values()
    assert summary["stop_reason"] == "steps"
    assert 4000 <= summary["steps"] == int(metrics[-1]["steps"]) <= 4040
    assert summary["score"] == pytest.approx(np.mean(run.column("episodes", "score")))
    assert 2000 <= summary["switched_at"] == next(int(m["steps"]) for m in metrics if m["update_mode"] == "iu") <= 2010
    assert run.column("metrics", "share_length_2")[-1] == pytest.approx(36 / 42, abs=0.15)
    assert sum(int(row["count"]) * int(row["length"]) for row in run.table("actions")) == pytest.approx(4000, rel=0.1)
    events = EventAccumulator(str(run.path)).Reload().Scalars("entropy")
    assert [event.value for event in events] == pytest.approx(run.column("metrics", "entropy"))
    assert (run.path / "checkpoints/best.npz").exists()
    run.assert_logs_are_whole()


@pytest.mark.parametrize(
    ("budget", "reason", "episodes"),
    [({"EPISODES": 10}, "episodes", 10), ({"TARGET_SCORE": 1, "STAT_ROLLING_MEAN_WINDOW": 50}, "target_score", 50)],
)
def test_budgets_of_games_are_exact(run, budget, reason, episodes):
    run.learn(**CARTPOLE, **budget)
    assert (run.json("summary")["stop_reason"], len(run.table("episodes"))) == (reason, episodes)


def test_minutes_on_a_terminal_show_a_bar(run):
    ours, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 100))
    command = [*COMMAND, *run.words({"MINUTES": 0.05, "DYNAMIC_SETTINGS": True, **CARTPOLE})]
    with subprocess.Popen(command, env=ENVIRONMENT, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        screen = b""
        with suppress(OSError):
            while chunk := os.read(ours, 4096):
                screen += chunk
    assert process.returncode == 0
    assert all(part in screen.decode() for part in ("%|", "score", "steps/s, du", "steps/s, iu", "left"))
    assert (run.json("summary")["stop_reason"], b"[Time:" in screen) == ("minutes", False)
    assert run.json("summary")["seconds"] >= 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("playing", [False, True])
def test_a_signal_to_the_group_saves_and_says_how_to_resume(run, number, playing):
    server = run.start(**CARTPOLE, SAVE_FREQUENCY=50)
    wait_until(lambda: len(run.checkpoints()) > 1 if playing else len(server.children()) > 1)
    children = server.children()
    os.killpg(server.pid, number)
    output, errors = server.communicate(timeout=60)
    assert (server.returncode, errors) == (-number, "")
    assert f"resume '{run.path}'" in output
    assert run.json("summary")["stop_reason"] == "signal"
    assert load(run.checkpoints()[-1]).counters["steps"] == run.json("summary")["steps"]
    wait_until(lambda: all(map(is_gone, children)), 10)


def test_a_killed_run_goes_on_from_its_checkpoint(run):
    settings = {**CARTPOLE, "STEPS": 60_000, "SAVE_FREQUENCY": 300}
    server = run.start(**settings)
    wait_until(lambda: len(run.checkpoints()) > 1)
    children = server.children()
    server.kill()
    wait_until(lambda: all(map(is_gone, children)), 10)
    saved = load(run.checkpoints()[-1]).counters["episodes"]
    before = run.table("episodes")[:saved]
    with (run.path / "episodes.csv").open("a") as file:
        file.write("77,1")
    (run.path / "checkpoints/.partial-.npz").write_bytes(b"PK")

    assert run.attempt(**settings).returncode == 0  # as a requeued job does
    assert run.table("episodes")[:saved] == before
    assert len(run.checkpoints()) == 3
    run.assert_logs_are_whole()


def test_resume_keeps_the_state_and_never_returns_to_du(run, command):
    run.learn(**CARTPOLE, STEPS=3000, NORMALIZE_OBSERVATIONS=True, LEARNING_RATE_START=1e-3, LEARNING_RATE_END=0)
    first, rows = load(run.checkpoints()[-1]), len(run.table("metrics"))
    command("resume", run.path)  # the budget is spent, so nothing may change
    again = load(run.checkpoints()[-1])
    np.testing.assert_equal(again.arrays, first.arrays)
    assert again.counters == first.counters

    succeed("resume", run.path, "STEPS=20000")
    assert {row["update_mode"] for row in run.table("metrics")[rows:]} == {"iu"}
    last = load(run.checkpoints()[-1])
    assert last.arrays["optimizer/0"] == last.counters["updates"] > first.counters["updates"]
    assert (run.json("config")["STEPS"], run.json("summary")["switched_at"]) == (20000, first.counters["switched_at"])
    run.assert_logs_are_whole()


def test_a_folder_is_never_overwritten(run):
    server = run.start(**CARTPOLE)
    wait_until(run.checkpoints)
    assert "still alive" in run.attempt(**CARTPOLE).stderr
    server.terminate()
    server.communicate(timeout=60)
    files = run.contents()
    for result, cause in [
        (run.attempt(**CARTPOLE, DISCOUNT=0.5), "not DISCOUNT=0.5"),
        (a4c("resume", run.path, "DISCOUNT=0.5"), "DISCOUNT cannot change"),
    ]:
        assert result.returncode == 2
        assert cause in result.stderr
    assert files == run.contents()

    for checkpoint in run.checkpoints():
        checkpoint.unlink()
    assert "no checkpoint" in a4c("resume", run.path, "STEPS=2e7").stderr
    assert run.contents().items() <= files.items()
    (run.path / "config.json").unlink()
    assert "but no config.json" in run.attempt(**CARTPOLE).stderr
    assert (run.path / "episodes.csv").read_bytes() == files[run.path / "episodes.csv"]


def test_a_damaged_checkpoint_gives_way_to_the_one_before(run, command):
    run.learn(**CARTPOLE, STEPS=5000, SAVE_FREQUENCY=50)
    *_, before, newest = run.checkpoints()
    content = bytearray(newest.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 500] = b"\xff" * 500
    newest.write_bytes(content)
    output = command("resume", run.path)
    assert f"{newest.name} is damaged" in output
    assert f"falling back to {before.name}" in output
    run.assert_logs_are_whole()


def test_a_full_disk_stops_the_run_and_keeps_what_was_good(run, command):
    server = run.start(**CARTPOLE, STEPS=100_000, SAVE_FREQUENCY=100)
    wait_until(lambda: len(run.checkpoints()) > 1)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (5000, 5000))
    _, errors = server.communicate(timeout=60)
    assert (server.returncode, errors.count("\n")) == (1, 1)
    assert "File too large" in errors
    command("resume", run.path, "STEPS=20000")
    run.assert_logs_are_whole()


def test_a_game_that_never_ends_is_saved_by_the_clock(run, monkeypatch):
    monkeypatch.setattr(recorder, "SAVE_SECONDS", 0.2)
    endless = {"GAME": "toys:Wage-v0", "GAME_KWARGS": {"length": 10**9}, "MAX_FRAMES": 10**9}
    run.learn(**endless, MINUTES=0.05)
    steps = [load(path).counters["steps"] for path in run.checkpoints()]
    assert run.table("episodes") == []
    assert 0 < steps[0] < steps[1] < steps[2]


def test_a_job_on_one_core_fits_it_and_needs_no_shared_memory_folder(run):
    core = min(os.sched_getaffinity(0))
    command = ["taskset", "--cpu-list", str(core), *COMMAND, *run.words({"GAME": "Pong", "AGENTS": 4})]
    run.processes.append(server := psutil.Popen(command, env=ENVIRONMENT, stdout=subprocess.PIPE, process_group=0))
    wait_until(run.checkpoints)
    assert max(child.num_threads() for child in server.children()) == 2  # an agent plays, and watches its server
    assert (run.json("config")["AGENT_PROCESSES"], run.json("config")["machine"]["cores"]) == (1, 1)
    mapped = [area.path for process in (server, *server.children()) for area in process.memory_maps()]
    assert any(path.startswith("/memfd:a4c") for path in mapped)
    assert not any(path.startswith("/dev/shm") and "sem." not in path for path in mapped)


def test_a_run_folder_alone_imports_nothing(run):
    run.learn(GAME="toys:Toy-v0", STEPS=100)
    (run.path.parent / "planted.py").write_text("open('imported', 'w')")
    (run.path / "config.json").write_text(json.dumps(run.json("config") | {"GAME": "planted:Toy-v0"}))
    result = a4c("resume", run.path, cwd=run.path.parent)
    assert result.returncode == 2
    assert "add GAME=planted:Toy-v0" in result.stderr
    assert not (run.path.parent / "imported").exists()
