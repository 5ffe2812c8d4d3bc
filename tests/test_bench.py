"""That the benchmark measures; never how fast."""

import pytest

from helpers import a4c


def test_it_reports_a_ratio_to_the_emulator():
    result = a4c("bench", "CASES=iu", "GAME=Breakout", "AGENTS=4", "MINUTES=0.15")
    assert (result.returncode, result.stderr) == (0, "")
    lines = result.stdout.replace(",", "").splitlines()
    bare, (case, speed, share, *costs) = float(lines[1].split()[2]), lines[-1].replace("|", "").split()
    assert case == "iu"
    assert float(share) == pytest.approx(float(speed) / bare, abs=0.01)
    assert len(costs) == 8


@pytest.mark.parametrize(
    ("word", "cause"),
    [("CASES=of", "no case 'of'"), ("REPEATS=0", "REPEATS=0"), ("GAME=CartPole", "Atari"), ("MINUTES=0.01", "short")],
)
def test_bad_input_is_refused_before_any_run(word, cause):
    result = a4c("bench", word)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr
