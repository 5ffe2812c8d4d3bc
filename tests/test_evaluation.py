"""eval, play, and the tests during training."""

import av
import numpy as np
import pytest

from GA3C_A4C import api
from GA3C_A4C.errors import RunError, UsageError
from GA3C_A4C.experiments.evaluation import human_normalised
from GA3C_A4C.runs.checkpoints import load
from helpers import Run, set_up, succeed, wait_until


def test_eval_is_seeded_and_leaves_the_logs_alone(stored):
    before = stored.contents()
    output = succeed("eval", stored.path, "episodes=7")
    result = stored.json("eval")
    assert stored.contents().items() - before.items() == {(path := stored.path / "eval.json", path.read_bytes())}
    assert (len(result["scores"]), result["scores"]) == (7, result["lengths"])
    assert result["interval_95"][0] < result["mean"] == pytest.approx(np.mean(result["scores"]))
    assert f"Score: {result['mean']:.2f}" in output
    assert api.evaluate(stored.path, EPISODES=7)["scores"] == result["scores"]
    assert api.evaluate(stored.path, EPISODES=7, SEED=1)["scores"] != result["scores"]
    assert api.evaluate(stored.path, EPISODES=7, GREEDY=True)["scores"] != result["scores"]


def test_short_games_get_no_more_than_their_share(run):
    run.learn(GAME="toys:Uneven-v0", STEPS=10)
    result = api.evaluate(run.path, GAME="toys:Uneven-v0", EPISODES=300)  # more than play at once
    assert len(result["scores"]) == 300
    assert np.mean(np.array(result["scores"]) == 200) == pytest.approx(0.5, abs=0.09)
    for command in (api.evaluate, api.play, api.load_policy):
        with pytest.raises(UsageError, match="add GAME=toys:Uneven-v0"):
            command(run.path)


def test_checkpoints_by_name(stored):
    newest = stored.checkpoints()[-1]
    steps = load(newest).counters["steps"]
    for name, file in {"Best": "best.npz", steps: newest.name, newest: newest.name}.items():
        assert api.evaluate(stored.path, EPISODES=1, CHECKPOINT=str(name))["checkpoint"] == file
    with pytest.raises(UsageError, match=f"has last, {newest.stem}"):
        api.evaluate(stored.path, CHECKPOINT="7")
    with pytest.raises(UsageError, match="DISCOUNT cannot change"):
        api.evaluate(stored.path, DISCOUNT=0.5)
    newest.write_bytes(b"PK")
    with pytest.raises(RunError, match="is damaged"):
        api.evaluate(stored.path)
    assert newest.exists()


def test_a_policy_that_never_fires_ends_at_the_cap(run):
    run.learn(GAME="Breakout", UPDATE_MODE="off", AGENTS=1, STEPS=1, MAX_FRAMES=200, PROTOCOL="ga3c", IMAGE_WIDTH=40)
    with np.load(run.checkpoints()[-1]) as archive:
        arrays = dict(archive)
    (biases,) = [array for name, array in arrays.items() if name.startswith("network") and array.shape == (4,)]
    biases[0] = 100  # NOOP
    np.savez(run.checkpoints()[-1], **arrays)
    assert "Capped by the time limit: 3 of 3" in succeed("eval", run.path, "EPISODES=3")
    result = run.json("eval")
    assert (result["scores"], result["lengths"], result["capped"]) == ([0] * 3, [50] * 3, 3)
    assert result["human_normalised"] is None  # the human had longer
    # In a fresh process, since the emulator reports its leaks only at exit.
    assert "in 25 steps, capped" in succeed("play", run.path, "MAX_FRAMES=100")
    with av.open(run.path / "play.webm") as video:
        assert (video.streams[0].codec_context.name, video.streams[0].average_rate) == ("vp9", 15)
        assert len(list(video.decode())) == 26


def test_a_game_without_a_time_limit_is_capped_too(run):
    run.learn(GAME="toys:Wage-v0", GAME_KWARGS={"length": 10**9}, MAX_FRAMES=30, EPISODES=2, ALGORITHM="dqn")
    result = api.evaluate(run.path, GAME="toys:Wage-v0", EPISODES=2)
    assert (run.column("episodes", "length"), result["lengths"], result["capped"]) == ([30, 30], [30, 30], 2)
    assert api.play(run.path, GAME="toys:Wage-v0").stat().st_size  # though the toy cannot draw itself


def test_the_video_shows_the_game_beside_the_agents_mind(stored):
    output = succeed("play", stored.path, "MAX_FRAMES=12")
    with av.open(stored.path / "play.webm") as video:
        frames = [frame.to_ndarray(format="gray").astype(int) for frame in video.decode()]
    assert (len(frames), "in 12 steps" in output) == (13, True)
    assert frames[0][:, :600].mean() > 200 > 60 > frames[0][:, -400:].mean()  # CartPole is white, and the panel dark
    assert np.abs(frames[-1] - frames[0])[:, -400:].max() > 100


def test_the_references_are_for_the_usual_games():
    assert human_normalised(14.6, set_up(GAME="Pong").config) == 1
    assert human_normalised(0, set_up(GAME="Breakout").config) == pytest.approx(-1.7 / 28.8)
    assert human_normalised(148, set_up(GAME="space_invaders").config) == 0
    assert human_normalised(0, set_up(GAME="Pong", GAME_KWARGS={"difficulty": 1}).config) is None
    assert human_normalised(0, set_up(GAME="CartPole").config) is None


def test_tests_during_training_change_nothing_and_survive_a_resume(run, command, tmp_path):
    settings = {"GAME": "CartPole", "UPDATE_MODE": "du", "SYNC": True, "AGENTS": 4, "STEPS": 2000}
    plain = Run(tmp_path / "plain")
    plain.learn(**settings)
    run.learn(**settings, EVAL_FREQUENCY=500, EVAL_EPISODES=3)
    np.testing.assert_equal(load(run.checkpoints()[-1]).arrays, load(plain.checkpoints()[-1]).arrays)
    assert run.column("evals", "steps") == [500, 1000, 1500, 2000]
    assert run.column("evals", "updates") == [25, 50, 75, 100]
    command("resume", run.path, "STEPS=3000", "EVAL_EPISODES=5")
    assert run.column("evals", "games") == [3, 3, 3, 3, 5, 5]
    run.assert_logs_are_whole()


def test_an_endless_test_yields_to_a_signal(run):
    server = run.start(GAME="toys:Wage-v0", GAME_KWARGS={"length": 10**9}, MAX_FRAMES=10**9, EVAL_FREQUENCY=100)
    wait_until(run.checkpoints)
    spent = server.cpu_times().user
    wait_until(lambda: server.cpu_times().user > spent + 1)
    server.terminate()
    assert server.communicate(timeout=60)[1] == ""
    assert (run.table("evals"), run.json("summary")["stop_reason"]) == ([], "signal")
    assert 100 <= run.json("summary")["steps"] < 1000  # the games paused too
