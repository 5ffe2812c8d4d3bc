"""Whatever is accepted trains, and the rest is refused in one line."""

import random

import numpy as np
import pytest

from GA3C_A4C import api
from GA3C_A4C.Config import PRESETS, Config
from GA3C_A4C.errors import UsageError
from GA3C_A4C.games.names import ROMS
from GA3C_A4C.settings.arguments import parse, spell
from GA3C_A4C.settings.resolution import resolve, resolve_loosely
from helpers import set_up

ODD_TEXTS = [
    *("0", "1", "-1", "0.5", "1,5", "1e3", "1e-400", "1e400", "1e99999999999999999999", "1_0"),
    *("0x10", "nan", "snan", "-inf", "none", "auto", "true", "²", "٣"),
    *("{}", "[]", "[[]]", "[1", "{1:2}", "null", "+", "0+", "0+1", "a:b"),
    *(":", "a:b:c", ".:.", "=", "%s", "{0}", "$HOME", "~nobody-at-all/x"),
    *("", " ", "\n", "a\nb", '{"a": NaN}', "\udcff", "9" * 5000, "[" * 5000, "x" * 300),
]

CHOICES = {
    "GAME": ["CartPole", "toys:Picture-v0", "toys:Structured-v0", "toys:Toy-v0", "Breakout"],
    "PRESET": list(PRESETS),
    "ANTICIPATION": [1, 3],
    "META_ACTIONS": ["0+1", "1+1+1+0,0+0"],
    "SWITCH_AT": [0, 1],
    "AGENTS": [1, 3],
    "TIME_MAX": [1, 2, 9],
    "TRAINING_MIN_BATCH_SIZE": [0, 1, 17],
    "STACKED_FRAMES": [1, 3],
    "IMAGE_WIDTH": [1, 20, 37],
    "IMAGE_HEIGHT": [1, 36],
    "MAX_FRAMES": [1, 50],
    "FRAME_SKIP": [1, 7],
    "QUANTILES": [1, 3],
    "HUBER_KAPPA": [1],
    "DISCOUNT": [0, 1],
    "GAE_LAMBDA": [0, 0.5],
    "RATIO_CLIP": [0.1, 5],
    "EPOCHS": [2],
    "MINIBATCHES": [1, 50],
    "PREDICTORS": [3],
    "TRAINERS": [3],
    "PREDICTION_BATCH_SIZE": [1],
    "MAX_QUEUE_SIZE": [0, 1],
    "REPLAY_BATCH_SIZE": [1, 5],
    "STEPS_PER_UPDATE": [2.5],
    "EVAL_FREQUENCY": [150],
    "STAT_ROLLING_MEAN_WINDOW": [1],
    **{name: Config.choices(name) for name in Config.model_fields if Config.choices(name)},
    **{name: [False, True] for name, field in Config.model_fields.items() if field.annotation is bool},
    "SHARED_LAYERS": [False, True],
}


@pytest.mark.parametrize("name", Config.model_fields)
def test_any_text_is_read_or_refused(name):
    for text in ODD_TEXTS:
        try:
            config = resolve(Config.of(parse(["GAME=CartPole", f"{name}={text}"]))).config
        except UsageError:
            continue
        assert repr(Config.of(parse(spell(*setting) for setting in config))) == repr(config)


def draw(rng):
    """Random settings that all apply, and a tiny budget."""
    small = {"AGENTS": 4, "TRAINING_MIN_BATCH_SIZE": 20, "TIME_MAX": 5, "REPLAY_SIZE": 600, "REPLAY_START": 1}
    small["MAX_FRAMES"] = 1000  # a test game of Breakout that never fires would take minutes
    settings = small | {
        name: rng.choice(values) for name, values in CHOICES.items() if name == "GAME" or rng.random() < 0.4
    }
    settings |= {"STEPS": 300, "EVAL_EPISODES": 2, "SEED": rng.randrange(1000), "DEVICE": "cpu"}
    unused = resolve_loosely(Config.of(settings)).unused
    return {name: value for name, value in settings.items() if name not in unused}


@pytest.mark.parametrize("seed", range(4))
def test_random_settings_train(tmp_path, seed, trials):
    rng, trained = random.Random(seed), 0
    while trained < 2 * trials:
        try:
            settings = draw(rng)
            resolve(config := Config.of(settings | {"RUN_DIR": str(tmp_path / str(trained))}))
        except UsageError:
            continue
        print(*(spell(*setting) for setting in settings.items()))
        metrics = api.load_curves(api.train(config), "metrics")
        assert metrics["steps"].iloc[-1] >= 300
        assert metrics["updates"].iloc[-1] > 0
        assert np.isfinite(metrics["value_loss"].dropna()).all()
        trained += 1


def test_every_atari_game_starts_or_says_why():
    refusals = {}
    for game in ROMS:
        try:
            assert set_up(GAME=game).game.frame_shape == (84, 84, 1)
        except UsageError as error:
            refusals[game] = str(error)
    assert all("no one-player version" in cause for cause in refusals.values())
    assert len(ROMS) - len(refusals) >= 100
