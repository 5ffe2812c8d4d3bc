"""The losses, one value per sample."""

import numpy as np
import tensorflow as tf

from GA3C_A4C.Config import Config

SMALLEST_KAPPA = 1e-6  # below it the quantile loss differs from the pinball loss by less than its rounding


def floored_log(probabilities: tf.Tensor, floor: float) -> tf.Tensor:
    return tf.math.log(tf.maximum(probabilities, floor))


def policy_gradient_loss(log_policy: tf.Tensor, credit: tf.Tensor, advantages: tf.Tensor) -> tf.Tensor:
    """log_policy, credit: [B, A⁺]. advantages: [B]. Returns [B]."""
    return -tf.reduce_sum(credit * log_policy, axis=1) * advantages


def clipped_ratio_loss(log_ratios: tf.Tensor, credit: tf.Tensor, advantages: tf.Tensor, clip: float) -> tf.Tensor:
    """PPO's surrogate, with a ratio for each credited meta-action. Shapes as in `policy_gradient_loss`."""
    ratios, advantages = tf.exp(log_ratios), advantages[:, None]
    gains = tf.minimum(ratios * advantages, tf.clip_by_value(ratios, 1 - clip, 1 + clip) * advantages)
    return -tf.reduce_sum(credit * gains, axis=1)


def critic_loss(values: tf.Tensor, targets: tf.Tensor, config: Config) -> tf.Tensor:
    """values, targets: [B, atoms]. Returns [B]."""
    if config.CRITIC == "quantile":
        return quantile_loss(values, targets, config.HUBER_KAPPA)
    return tf.reduce_sum(tf.square(targets - values), axis=1)


def quantile_loss(quantiles: tf.Tensor, targets: tf.Tensor, kappa: float) -> tf.Tensor:
    """The quantile Huber loss, averaged over all pairs. quantiles: [B, N]. targets: [B, M]. Returns [B].

    Running sums over the sorted targets give it without forming the N·M pairs.
    """
    levels = (np.arange(quantiles.shape[1]) + 0.5) / quantiles.shape[1]
    # Large terms will cancel, so they are centred and in float64.
    mean = tf.cast(tf.reduce_mean(targets, axis=1, keepdims=True), tf.float64)
    quantiles, targets = tf.cast(quantiles, tf.float64) - mean, tf.sort(tf.cast(targets, tf.float64) - mean)
    too_high, too_low = _overshoot(quantiles, targets, kappa), _overshoot(-quantiles, -targets[:, ::-1], kappa)
    return tf.cast(tf.reduce_mean((1 - levels) * too_high + levels * too_low, axis=1), tf.float32)


def _overshoot(quantiles: tf.Tensor, targets: tf.Tensor, kappa: float) -> tf.Tensor:
    """Huber(u)/κ of u = max(quantile − target, 0), averaged over the sorted targets. Returns [B, N]."""
    sums, squares = (tf.pad(tf.cumsum(terms, axis=1), [[0, 0], [1, 0]]) for terms in (targets, tf.square(targets)))

    def total_excess(points: tf.Tensor, squared: bool) -> tf.Tensor:
        below = tf.searchsorted(targets, points)
        total = tf.gather(sums, below, batch_dims=1)
        excess = tf.cast(below, tf.float64) * points - total
        return (excess - total) * points + tf.gather(squares, below, batch_dims=1) if squared else excess

    if kappa < SMALLEST_KAPPA:
        return total_excess(quantiles, squared=False) / targets.shape[1]
    # Huber(u) is (u² − max(u − κ, 0)²)/2.
    huber = (total_excess(quantiles, squared=True) - total_excess(quantiles - kappa, squared=True)) / 2
    return huber / (kappa * targets.shape[1])
