"""Figures and tables, on runs whose curves are known."""

import json

import numpy as np
import pandas as pd
import pytest

from GA3C_A4C import api
from GA3C_A4C.analysis.action_use import shares_by_stage
from GA3C_A4C.analysis.curves import find_runs, read_curve
from GA3C_A4C.analysis.figures import learning_curves
from GA3C_A4C.analysis.groups import group
from GA3C_A4C.analysis.intervals import mean_interval
from GA3C_A4C.errors import UsageError
from GA3C_A4C.runs.folder import RunFolder
from GA3C_A4C.settings.options import PlotOptions
from helpers import set_up, succeed


def make_run(path, scores, **settings):
    """Each game takes 10 steps and half an hour."""
    path.mkdir(parents=True)
    RunFolder(path).write_config(set_up(**{"GAME": "CartPole", "UPDATE_MODE": "off"} | settings))
    n = np.arange(1, len(scores) + 1)
    totals = {"steps": 10 * n, "updates": 2 * n, "seconds": 1800.0 * n}
    pd.DataFrame({"episode": n, **totals, "score": scores, "length": 10}).to_csv(path / "episodes.csv", index=False)
    phases = pd.DataFrame({**totals, "episodes": n, "update_mode": np.where(n < 3, "du", "iu"), "entropy": 1 / n})
    phases.to_csv(path / "metrics.csv", index=False)
    (path / "actions.csv").write_text("steps,episodes,updates,seconds,action,length,count\n")
    (path / "summary.json").write_text(json.dumps({"stop_reason": "steps"}))
    return path


def panels_of(path, **options):
    return group([read_curve(run, PlotOptions(**options), 1) for run in find_runs([path])])


def test_the_table_worked_by_hand(tmp_path):
    make_run(tmp_path / "a", [0, 2, 4, 6, 8], SEED=1)  # means of two: 0 1 3 5 7
    make_run(tmp_path / "b", [8, 0, 0], SEED=2, STEPS=30)  # 8 4 0
    output = succeed("plot", tmp_path, "window=2", "TARGET_SCORE=5")
    runs = pd.read_csv(tmp_path / "score-steps-runs.csv")
    (both,) = pd.read_csv(tmp_path / "score-steps.csv").itertuples()
    np.testing.assert_equal(runs[["final", "area", "time_to_target"]].to_numpy(), [[7, 1.25, 40], [0, 4, np.nan]])
    assert (both.final, both.final_low, both.final_high, both.area, both.area_to) == (3.5, 0, 7, 2.625, 30)
    assert np.isnan(both.time_to_target)
    assert "reached by 1 of 2" in output
    assert (tmp_path / "score-steps.md").read_text() in output
    assert (tmp_path / "score-steps.png").read_bytes().startswith(b"\x89PNG")
    assert b"/Type3" not in (tmp_path / "score-steps.pdf").read_bytes()


def test_the_interval_is_near_the_normal_one():
    samples = np.random.default_rng(0).normal(5, 2, 400)
    expected = samples.mean() + np.array([-1.96, 1.96]) * samples.std() / 20
    np.testing.assert_allclose(mean_interval(samples), expected, atol=0.02)


@pytest.mark.parametrize(("x", "unit"), [("steps", 10), ("episodes", 1), ("updates", 2), ("hours", 0.5)])
def test_nothing_is_extrapolated_and_the_switch_is_marked(tmp_path, x, unit):
    make_run(tmp_path / "a", [1] * 4, UPDATE_MODE="switch", SEED=1)
    make_run(tmp_path / "b", [3] * 9, UPDATE_MODE="switch", SEED=2)
    (axes,) = learning_curves(panels_of(tmp_path, X=x), x, "score").axes
    lines = [(line.get_xdata()[0] / unit, line.get_xdata()[-1] / unit, *set(line.get_ydata())) for line in axes.lines]
    assert lines == [(4, 9, 3), (1, 4, 2), (3, 3, 2)]  # the longer run alone, the mean, the switch


def test_groups_are_named_by_the_fewest_settings(tmp_path):
    variants = [
        {"SEED": 1},
        {"SEED": 2, "TENSORBOARD": False},
        {"UPDATE_MODE": "du", "ANTICIPATION": 3},
        {"UPDATE_MODE": "du"},
        {"PRESET": "fast"},
        {"GAME": "Acrobot"},
    ]
    for number, settings in enumerate(variants):
        make_run(tmp_path / str(number), [1, 2], **settings)
    sizes = {game: {label: len(runs) for label, runs in groups.items()} for game, groups in panels_of(tmp_path).items()}
    assert sizes == {
        "Acrobot-v1": {"UPDATE_MODE=off": 1},
        "CartPole-v1": {
            "UPDATE_MODE=off": 2,
            "UPDATE_MODE=du ANTICIPATION=2": 1,
            "UPDATE_MODE=du ANTICIPATION=3": 1,
            "PRESET=fast UPDATE_MODE=off": 1,
        },
    }


def test_stages_are_fifths_of_the_run(tmp_path):
    run = make_run(tmp_path / "a", [1, 2], UPDATE_MODE="du")
    with (run / "actions.csv").open("a") as file:
        file.write("30,1,1,1,0,1,30\n100,2,2,2,0,1,14\n100,2,2,2,0+1,2,28\n")
    shares = shares_by_stage(find_runs([run]), "steps")  # the second fifth has 10 + 2 singles and 4 pairs
    np.testing.assert_allclose(shares.loc[2, "0+1"], [0, 1 / 4, 2 / 3, 2 / 3, 2 / 3])
    assert run / "actions-steps.pdf" in api.plot(run)


SAVED_AGAIN = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "semicolons and points": lambda text: text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "quoted": lambda text: "".join('"' + line.replace(",", '","') + '"\n' for line in text.splitlines()),
    "empty rows and columns": lambda text: text.replace("\n", ",,\n") + ",,,,,,,\n\n",
    "no last newline": str.rstrip,
    "sorted": lambda text: "\n".join([text.splitlines()[0], *text.splitlines()[:0:-1]]),
}


@pytest.mark.parametrize("form", SAVED_AGAIN)
def test_a_table_that_a_spreadsheet_saved_reads_the_same(tmp_path, form):
    run = make_run(tmp_path / "a", [1.5, -2.25, 1234.125])
    clean, path = api.load_curves(run), run / "episodes.csv"
    path.write_bytes(SAVED_AGAIN[form](path.read_text()).encode())
    pd.testing.assert_frame_equal(api.load_curves(run), clean)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1234.125", '"1,234.125"', "1,234.125"),
        ("1234.125", "1,234.125", "Expected 6 fields"),
        ("1234.125", "", "empty cell"),
        ("1234.125", "inf", "infinite"),
        (",20,", ",1.020,", "thousands separators"),
        ("episode,", "My run\nepisode,", "first line"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, old, new, cause):
    path = make_run(tmp_path / "a", [1.5, 1234.125]) / "episodes.csv"
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UsageError, match=rf"episodes\.csv: .*{cause}"):
        api.plot(tmp_path)


def test_runs_that_are_still_going(tmp_path):
    run = make_run(tmp_path / "going", [1, 2])
    (run / "summary.json").unlink()
    with (run / "episodes.csv").open("a") as file:
        file.write("3,30,6,5400,99")
    (make_run(tmp_path / "waiting", [1]) / "episodes.csv").unlink()
    assert "Left out, with nothing to show yet" in succeed("plot", tmp_path, "Y=entropy")
    assert api.load_curves(run)["score"].tolist() == [1, 2]
    with pytest.raises(UsageError, match="did you mean entropy"):
        api.plot(run, Y="entrop")


def test_ga3c_results(tmp_path):
    path = tmp_path / "results $1$.txt"
    path.write_text("2017-01-31 23:30:00, -21, 900\n2017-02-01 00:00:00, -20, 1000\n2017-02-01 01:30:00, -16, 1100\n20")
    for x, end in {"steps": 3000, "hours": 2, "episodes": 3}.items():
        api.plot(path, X=x)
        assert pd.read_csv(tmp_path / f"score-{x}-runs.csv")[["end", "final"]].to_numpy().tolist() == [[end, -19]]
