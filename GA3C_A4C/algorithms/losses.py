"""The losses, one value per sample."""

import tensorflow as tf

from GA3C_A4C.Config import Config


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
    """The quantile Huber loss, averaged over all pairs. quantiles: [B, N]. targets: [B, M]. Returns [B]."""
    count = quantiles.shape[1]
    levels = (tf.range(count, dtype=tf.float32)[:, None] + 0.5) / count  # [N, 1]
    errors = targets[:, None, :] - quantiles[:, :, None]  # [B, N, M]
    sizes = tf.abs(errors)
    if kappa:
        sizes = tf.where(sizes < kappa, tf.square(sizes) / (2 * kappa), sizes - kappa / 2)
    return tf.reduce_mean(tf.where(errors < 0, 1 - levels, levels) * sizes, axis=(1, 2))
