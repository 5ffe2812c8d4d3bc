"""The quantile critic, and lockstep runs."""

import numpy as np
import pytest
import tensorflow as tf

from GA3C_A4C import api
from GA3C_A4C.algorithms.losses import quantile_loss
from GA3C_A4C.learners import make_learner
from GA3C_A4C.runs.checkpoints import load
from helpers import Run, set_up

LEVELS = (np.arange(8) + 0.5) / 8


@pytest.mark.parametrize(
    ("kappa", "expected"),
    [
        # Levels ¼ and ¾. The first sample's errors are (1, 4) and (−1, 2); the third's (−½, −½) and (0, 0).
        (0, [(0.25 * 1 + 0.25 * 4 + 0.25 * 1 + 0.75 * 2) / 4, 0, 0.75 * 0.5 * 2 / 4]),
        (1, [(0.25 * 0.5 + 0.25 * 3.5 + 0.25 * 0.5 + 0.75 * 1.5) / 4, 0, 0.75 * 0.125 * 2 / 4]),
        (2, [(0.25 * 0.25 + 0.25 * 3 + 0.25 * 0.25 + 0.75 * 1) / 4, 0, 0.75 * 0.0625 * 2 / 4]),
    ],
)
def test_loss_by_hand(kappa, expected):
    quantiles, targets = tf.constant([[0.0, 2], [5, 5], [1.5, 1]]), tf.constant([[1.0, 4], [5, 5], [1, 1]])
    np.testing.assert_allclose(quantile_loss(quantiles, targets, kappa), expected, atol=1e-7)


@pytest.mark.parametrize("kappa", [0, 0.5])
@pytest.mark.parametrize("seed", range(3))
def test_loss_and_gradient_equal_the_definition(kappa, seed):
    random = np.random.default_rng(seed)
    quantiles, targets = (tf.constant(random.normal(3, 1, (5, size)), tf.float32) for size in (4, 7))

    def term(i, j):
        u = targets[:, j] - quantiles[:, i]
        size = tf.where(abs(u) <= kappa, u**2 / 2, kappa * (abs(u) - kappa / 2)) / kappa if kappa else abs(u)
        return abs((i + 0.5) / 4 - tf.cast(u < 0, tf.float32)) * size

    with tf.GradientTape(persistent=True) as tape:
        tape.watch(quantiles)
        ours, literal = (
            quantile_loss(quantiles, targets, kappa),
            sum(term(i, j) for i in range(4) for j in range(7)) / 28,
        )
    np.testing.assert_allclose(ours, literal, atol=1e-5)
    np.testing.assert_allclose(tape.gradient(ours, quantiles), tape.gradient(literal, quantiles), atol=1e-6)


@pytest.mark.parametrize("kappa", [0, 1e-30, 1e-5, 1, 100])
@pytest.mark.parametrize(("centre", "spread"), [(0, 1e-3), (1e4, 1), (-100, 1e4)])
def test_loss_and_gradient_keep_their_digits_at_any_scale(kappa, centre, spread):
    random = np.random.default_rng(0)
    quantiles, targets = random.normal(centre, spread, (2, 6, 200)).astype("f4")
    targets[0] = quantiles[0, 0]  # all alike, as after a terminal step, and a tie
    errors = targets[:, None, :].astype(float) - quantiles[:, :, None]
    weights = abs((np.arange(200)[:, None] + 0.5) / 200 - (errors < 0))
    slopes = np.clip(errors / kappa, -1, 1) if kappa else np.sign(errors)
    sizes = slopes * errors - kappa * slopes**2 / 2

    with tf.GradientTape() as tape:
        tape.watch(quantiles := tf.constant(quantiles))
        loss = quantile_loss(quantiles, targets, kappa)
    np.testing.assert_allclose(loss, (weights * sizes).mean(axis=(1, 2)), rtol=1e-4)
    expected = -(weights * slopes).mean(axis=2) / 200
    np.testing.assert_allclose(tape.gradient(loss, quantiles), expected, rtol=1e-4, atol=1e-8)


@pytest.mark.parametrize("kappa", [0, 1])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_number_that_is_not_finite_reaches_the_loss(kappa, bad):
    quantiles, targets = np.random.default_rng(0).normal(size=(2, 3, 64)).astype("f4")
    quantiles[0, 5] = targets[1, 40] = bad
    assert np.isfinite(quantile_loss(quantiles, targets, kappa)).tolist() == [False, False, True]


@pytest.mark.parametrize(("kappa", "mean"), [(set_up(GAME="CartPole").config.HUBER_KAPPA, 0.09), (1, 0.18)])
def test_the_default_threshold_keeps_the_mean_of_a_rare_reward(kappa, mean):
    rewards = tf.constant([[1.0] + [0] * 9])
    quantiles = tf.Variable(tf.zeros((1, 64)))

    @tf.function(autograph=False)
    def gradient():
        return tf.gradients(quantile_loss(quantiles, rewards, kappa), quantiles)[0]

    for rate in np.geomspace(100, 0.1, 600):
        quantiles.assign_sub(float(rate) * gradient())
    assert np.mean(quantiles) == pytest.approx(mean, abs=0.005)


@pytest.mark.parametrize(
    ("shape", "known"),
    [("skewed", -np.log(1 - LEVELS)), ("two-peaked", np.where(LEVELS < 0.5, LEVELS - 1.25, LEVELS + 1.25))],
)
def test_the_critic_finds_known_quantiles(run, shape, known):
    rates = {"LEARNING_RATE_START": 0.002, "LEARNING_RATE_END": 0, "TRAINING_MIN_BATCH_SIZE": 50}
    run.learn(
        GAME="toys:Lottery-v0", GAME_KWARGS={"shape": shape}, CRITIC="quantile", QUANTILES=8, STEPS=50_000, **rates
    )
    np.testing.assert_allclose(run.learner().network(np.array([[0, 1, 0]], "f4"))[1][0], known, atol=0.12)
    assert run.column("metrics", "quantile_spread")[-1] == pytest.approx(known.std(), rel=0.2)


@pytest.mark.parametrize(("shared", "common"), [(True, 6), (False, 0)])
def test_separate_layers_share_no_gradient(shared, common):
    network = make_learner(
        set_up(GAME="Pong", CRITIC="quantile", SHARED_LAYERS=shared), np.random.default_rng(0)
    ).network
    with tf.GradientTape(persistent=True) as tape:
        outputs = network(np.zeros((2, 84, 84, 4), np.uint8))
    policy, critic = ([g is not None for g in tape.gradient(out, network.trainable_variables)] for out in outputs)
    assert (sum(policy), sum(critic), np.logical_and(policy, critic).sum()) == (8, 8, common)


@pytest.mark.parametrize(
    "learner", [{"UPDATE_MODE": "switch", "SYNC": True}, {"PRESET": "fast", "UPDATE_MODE": "du", "SHARED_LAYERS": True}]
)
def test_it_learns_and_resumes(run, learner):
    # At the full rate, one batch in about fifteen knocks a perfect policy down for a moment.
    rates = {"LEARNING_RATE_START": 0.002, "LEARNING_RATE_END": 1e-4, "ANNEALING_STEP_COUNT": 28_000}
    run.learn(GAME="toys:Toy-v0", CRITIC="quantile", STEPS=30_000, **rates, **learner)
    before = run.json("summary")
    api.resume(run.path, GAME="toys:Toy-v0", STEPS=32_000)
    assert np.mean(run.column("episodes", "score")[before["episodes"] :]) > 0.9


@pytest.mark.parametrize(
    "settings",
    [
        {"GAME": "CartPole", "UPDATE_MODE": "switch", "CRITIC": "quantile", "STEPS": 6000},
        {"GAME": "Breakout", "UPDATE_MODE": "off", "STEPS": 1500},
    ],
)
def test_a_seed_fixes_a_lockstep_run(tmp_path, settings):
    def outcome(name, seed):
        run = Run(tmp_path / name)
        run.train(SYNC=True, AGENTS=4, TIME_MAX=5, SEED=seed, **settings)
        assert run.json("summary")["updates"] == settings["STEPS"] // 20
        episodes = [row | {"seconds": None} for row in run.table("episodes")]
        return episodes, {name: array.tobytes() for name, array in load(run.checkpoints()[-1]).arrays.items()}

    first, again, other = outcome("first", 7), outcome("again", 7), outcome("other", 8)
    assert first == again
    assert first[0] != other[0]
