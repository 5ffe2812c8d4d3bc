"""The named experiments, and the thinned copies of their runs under results/."""

import re
import runpy
import shutil

import numpy as np
import pandas as pd
import pytest

from GA3C_A4C import api
from GA3C_A4C.analysis import figures
from GA3C_A4C.analysis.action_use import shares_by_stage
from GA3C_A4C.analysis.curves import find_runs, read_curve
from GA3C_A4C.experiments.catalogue import EXPERIMENTS
from GA3C_A4C.experiments.reproduce import configs
from GA3C_A4C.experiments.sweep_plan import plan
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.options import PlotOptions
from helpers import ROOT, Run, succeed

RUNS = {"a4c-cartpole": 10, "qr-cartpole": 45, "qr-lunarlander": 25, "fast-atari": 48, "a4c-atari": 16, "qr-assault": 4}


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_each_is_a_valid_sweep_that_agrees_with_its_published_runs(name):
    experiment = EXPERIMENTS[name]
    _, setups = plan(configs(experiment, experiment.scale, {}), str(ROOT / "results" / name))
    assert len({repr(dict(setup.config) | {"RUN_DIR": ""}) for setup in setups}) == RUNS[name]
    assert {arm for chart in experiment.charts for arm in chart.arms} <= experiment.arms.keys()


def test_an_ids_sticky_actions_hold():
    experiment = EXPERIMENTS["a4c-atari"]
    _, setups = plan(configs(experiment, experiment.scale, {"GAME": "PongNoFrameskip-v4"}), "unmade")
    assert [setup.config.STICKY_ACTIONS for setup in setups] == [0] * 4


def test_the_list_and_the_full_scale(tmp_path):
    assert [line.split()[0] for line in succeed("reproduce").splitlines()[::2]] == list(RUNS)
    output = succeed("reproduce", "A4C_atari", "GAME=pong,ALE/Pong-v5", "FULL_SCALE=True", "DRY_RUN=True", cwd=tmp_path)
    assert "Sweep of 12 runs in runs/a4c-atari-100000000" in output
    assert not list(tmp_path.iterdir())


def test_the_expected_time_is_for_the_steps_left(tmp_path, capsys):
    def core_hours():
        api.reproduce("qr-assault", RUN_DIR=str(tmp_path), DRY_RUN=True)
        return float(re.search(r"([\d.]+) core-hours", capsys.readouterr().out)[1])

    whole, checkpoints = core_hours(), tmp_path / "Assault,A2C_shared,seed1/checkpoints"
    checkpoints.mkdir(parents=True)
    for name in ("step-000000500000.npz", "step-000001000000.npz", "step-000001000000 copy.npz"):
        (checkpoints / name).touch()
    assert core_hours() == pytest.approx(whole * 7 / 8, abs=0.01)  # half of one run in four


def test_it_trains_draws_and_repeats_nothing(tmp_path):
    output = succeed("reproduce", "a4c-cartpole", "STEPS=2000", "SEED=7", cwd=tmp_path)
    folder = tmp_path / "runs/a4c-cartpole-2000"
    assert output.index("Expected time: about") < output.index("Sweep of 2 runs")
    assert list(pd.read_csv(folder / "figure-2.csv")["group"]) == ["DQN", "ADQN"]
    assert (folder / "figure-2-actions.png").exists()
    run = Run(folder / "CartPole-v0,ADQN,seed7")
    assert [run.json("config")[name] for name in ("UPDATE_MODE", "STEPS", "EPISODES")] == ["du", 2000, None]

    before = run.contents()
    (folder / "figure-2.png").unlink()
    api.reproduce("a4c-cartpole", STEPS=2000, SEED=[7], RUN_DIR=str(folder))
    assert (run.contents(), (folder / "figure-2.png").exists()) == (before, True)


def test_a_published_run_gives_the_same_curve(stored, tmp_path):
    count = np.arange(1, 1904)
    scores = np.random.default_rng(0).integers(200, size=len(count))
    totals = {"episode": count, "steps": 1_000_003 * count, "updates": count, "seconds": count / 2}
    pd.DataFrame(totals | {"score": scores, "length": 1}).to_csv(stored.path / "episodes.csv", index=False)
    runpy.run_path(str(ROOT / "results/publish.py"))["publish"](RunFolder(stored.path), tmp_path / "copy")

    whole, thin = (read_curve(run, PlotOptions(), 100) for run in find_runs([stored.path, tmp_path / "copy"]))
    assert len(Run(tmp_path / "copy").table("episodes")) == 381
    np.testing.assert_allclose(thin.x, whole.x)
    np.testing.assert_allclose(thin.y[::-5], whole.y[::-5], rtol=1e-4)
    np.testing.assert_allclose(*(shares_by_stage([curve.run], "steps") for curve in (thin, whole)), atol=0.01)


def test_published_metrics_are_means_on_either_side_of_the_switch():
    thin_metrics = runpy.run_path(str(ROOT / "results/publish.py"))["thin_metrics"]
    metrics = pd.DataFrame(
        {"steps": range(1, 301), "update_mode": ["du"] * 151 + ["iu"] * 149, "mean_advantage": [4, 0, -1] * 100}
    )
    thin = thin_metrics(metrics).set_index("steps")
    assert list(thin.index) == sorted([*range(3, 301, 3), 1, 151, 152])
    assert thin["update_mode"].loc[150:153].tolist() == ["du", "du", "iu", "iu"]
    assert thin.query("mean_advantage != 1")["mean_advantage"].to_dict() == {1: 4, 3: -0.5, 151: 4, 152: 0, 153: -1}


def test_the_verdicts_intervals_by_hand():
    estimate = runpy.run_path(str(ROOT / "results/compare.py"))["estimate"]
    low, high = pd.Series([10.0, 20, 30]), pd.Series([50.0, 60, 70])
    assert estimate(low) == "20.0 [-4.8, 44.8]"  # 4.303 · 10/√3
    assert estimate(high, low) == "40.0 [17.3, 62.7]"  # 2.776 · 10·√(2/3)
    assert (estimate(high[:1]), estimate(high[:1], low[:1]), estimate(high, low[:1])) == ("50.0", "40.0", "50.0")
    assert estimate(high, pd.Series([1, 2, np.nan])) == "-"  # one run never reached the score


def test_single_actions_are_lost_only_for_good():
    lost_at = runpy.run_path(str(ROOT / "results/compare.py"))["lost_at"]
    metrics = pd.DataFrame({"steps": [10, 20, 30, 40, 50], "p_single": [np.nan, 1e-5, 0.1, 1e-4, 1e-7]})
    assert lost_at(metrics) == 40
    assert np.isnan(lost_at(metrics[:3]))


def test_an_arm_keeps_its_colour_in_every_figure(tmp_path, monkeypatch):
    for run in ROOT.glob("results/fast-atari/SpaceInvaders,*,seed1"):
        shutil.copytree(run, tmp_path / run.name)
    drawn = {}
    monkeypatch.setattr(figures, "save", lambda figure, stem: drawn.update({stem.name: figure}) or [])
    api.reproduce("fast-atari", RUN_DIR=str(tmp_path), PLOT_ONLY=True)
    with_off, without = (
        {line.get_label(): line.get_color() for line in drawn[name].legends[0].get_lines()}
        for name in ("score", "p-single")
    )
    assert without.items() < with_off.items()


def test_the_published_results_stay_small():
    files = [path for path in (ROOT / "results").rglob("*") if path.is_file() and path.suffix != ".pdf"]
    assert sum(path.stat().st_size for path in files) < 10e6
