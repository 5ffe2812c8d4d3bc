"""A3C, A4C, A2C, the clipped ratio and the quantile critic: one learner."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from GA3C_A4C.algorithms import losses
from GA3C_A4C.algorithms.rollouts import Batch, Samples, atoms, make_samples
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.learners.base import Learner, Metrics, read_metrics
from GA3C_A4C.NetworkVP import NetworkVP
from GA3C_A4C.settings.resolution import Setup

OBSERVED_STATES = 128  # of each batch, for the normaliser


class ActorCritic(Learner):
    def __init__(self, setup: Setup, random: np.random.Generator) -> None:
        super().__init__(setup, NetworkVP, random)
        policy, values = tf.TensorSpec((None, len(self.actions))), tf.TensorSpec((None, atoms(self.config)))
        old_policy = policy if self.config.RATIO_CLIP else tf.TensorSpec((None, 0))
        self._predict = self.compile(self._policy_and_values, self.states_spec)
        self._update = self.compile(
            self._descend, self.states_spec, policy, values, values, old_policy, tf.TensorSpec((2,))
        )

    def predict(self, states: np.ndarray, schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
        policy, values = self._predict(states)
        return policy, values

    def train(self, batch: Batch, schedule: Schedule) -> list[Metrics]:
        samples = make_samples(batch, self.actions, self.config)
        with self.lock:
            if self.config.NORMALIZE_OBSERVATIONS:
                self.observe(batch.states[self.random.permutation(len(batch.states))[:OBSERVED_STATES]])
            return [self.update(minibatch, schedule) for minibatch in self._minibatches(samples)]

    def update(self, samples: Samples, schedule: Schedule) -> Metrics:
        rates = np.array([schedule.learning_rate, schedule.beta], np.float32)
        return read_metrics(self._metric_names, *self._update(*samples, rates))

    def loss(self, samples: Samples, beta: tf.Tensor) -> tuple[tf.Tensor, dict[str, tf.Tensor]]:
        """The loss, and the metrics of each sample [B]."""
        config = self.config
        policy, values = self._policy_and_values(samples.states)
        log_policy = losses.floored_log(policy, config.LOG_EPSILON)
        entropy = -tf.reduce_sum(policy * log_policy, axis=1)

        # Ratios are relative to the network that played, so their advantages are too.
        baselines = samples.old_values if config.RATIO_CLIP else tf.stop_gradient(values)
        weights = advantages = tf.reduce_mean(samples.returns - baselines, axis=1)
        if config.NORMALIZE_ADVANTAGES:
            weights = (advantages - tf.reduce_mean(advantages)) / (tf.math.reduce_std(advantages) + 1e-8)
        if config.RATIO_CLIP:
            log_ratios = log_policy - losses.floored_log(samples.old_policy, config.LOG_EPSILON)
            policy_loss = losses.clipped_ratio_loss(log_ratios, samples.credit, weights, config.RATIO_CLIP)
        else:
            policy_loss = losses.policy_gradient_loss(log_policy, samples.credit, weights)
        if config.CRITIC == "quantile":
            value_loss = losses.quantile_loss(values, samples.returns, config.HUBER_KAPPA)
        else:
            value_loss = losses.squared_loss(values, samples.returns)

        metrics = {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            "mean_value": tf.reduce_mean(values, axis=1),
            "mean_advantage": advantages,
            "p_single": tf.reduce_sum(policy[:, : np.sum(self.actions.lengths == 1)], axis=1),
        }
        if config.CRITIC == "quantile":
            metrics["quantile_spread"] = tf.math.reduce_std(values, axis=1)
        reduce = tf.reduce_sum if config.LOSS_REDUCTION == "sum" else tf.reduce_mean
        return reduce(policy_loss - beta * entropy + config.VALUE_WEIGHT * value_loss), metrics

    def _policy_and_values(self, states: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        logits, values = self.network(states)
        return tf.nn.softmax(logits), values

    def _descend(self, *tensors: tf.Tensor) -> tf.Tensor:
        learning_rate, beta = tf.unstack(tensors[-1])
        with tf.GradientTape() as tape:
            loss, metrics = self.loss(Samples(*tensors[:-1]), beta)
        self.minimize(tape, loss, learning_rate)
        self._metric_names = list(metrics)
        return tf.reduce_mean(tf.stack(list(metrics.values())), axis=1)

    def _minibatches(self, samples: Samples) -> Iterator[Samples]:
        size = len(samples.states)
        for _ in range(self.config.EPOCHS):
            if self.config.MINIBATCHES == 1:
                yield samples
                continue
            for rows in np.array_split(self.random.permutation(size), min(size, self.config.MINIBATCHES)):
                yield Samples(*(array.take(rows, axis=0) for array in samples))
