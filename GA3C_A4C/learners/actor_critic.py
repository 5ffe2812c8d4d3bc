"""A3C, A4C, A2C, the clipped ratio and the quantile critic: one learner."""

from collections.abc import Iterator

import numpy as np
import tensorflow as tf

from GA3C_A4C.algorithms import losses
from GA3C_A4C.algorithms.rollouts import Batch, Samples, atoms, make_samples
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.learners.base import Learner, Losses, Metrics
from GA3C_A4C.learners.compiled import Compiled
from GA3C_A4C.NetworkVP import NetworkVP
from GA3C_A4C.settings.resolution import Setup


class ActorCritic(Learner):
    def __init__(self, setup: Setup, random: np.random.Generator) -> None:
        super().__init__(setup, NetworkVP, random)
        policy, values = tf.TensorSpec((None, len(self.actions))), tf.TensorSpec((None, atoms(self.config)))
        old_policy = policy if self.config.RATIO_CLIP else tf.TensorSpec((None, 0))
        self._predict = Compiled(self._policy_and_values, [self.states_spec], self.config.DEVICE)
        self.compile_update(Samples(self.states_spec, policy, values, values, old_policy))

    def predict(self, states: np.ndarray, schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
        policy, values = self._predict(states)
        return policy, values

    def train(self, batch: Batch, schedule: Schedule) -> list[Metrics]:
        samples = make_samples(batch, self.actions, self.config)
        with self.lock:
            self.observe(batch.states)
            return [self.update(minibatch, schedule) for minibatch in self._minibatches(samples)]

    def loss(self, samples: Samples, schedule: Schedule) -> Losses:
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
        value_loss = losses.critic_loss(values, samples.returns, config)

        metrics = {
            "policy_loss": policy_loss,
            "value_loss": value_loss,
            "entropy": entropy,
            **self.value_metrics(values),
            "mean_advantage": advantages,
            "p_single": tf.reduce_sum(policy[:, : np.sum(self.actions.lengths == 1)], axis=1),
        }
        return policy_loss - schedule.beta * entropy + config.VALUE_WEIGHT * value_loss, metrics

    def _policy_and_values(self, states: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        logits, values = self.network(states)
        return tf.nn.softmax(logits), values

    def _minibatches(self, samples: Samples) -> Iterator[Samples]:
        size = len(samples.states)
        for _ in range(self.config.EPOCHS):
            if self.config.MINIBATCHES == 1:
                yield samples
                continue
            for rows in np.array_split(self.random.permutation(size), min(size, self.config.MINIBATCHES)):
                yield Samples(*(array.take(rows, axis=0) for array in samples))
