"""DQN, ADQN and QR-DQN: one learner."""

import numpy as np
import tensorflow as tf

from GA3C_A4C.algorithms import losses
from GA3C_A4C.algorithms.replay import Replay, Transitions
from GA3C_A4C.algorithms.rollouts import Batch
from GA3C_A4C.algorithms.schedules import Schedule
from GA3C_A4C.learners.base import Learner, Losses, Metrics
from GA3C_A4C.learners.compiled import Compiled
from GA3C_A4C.NetworkQ import NetworkQ
from GA3C_A4C.settings.resolution import Setup
from GA3C_A4C.torsos import MLPS


class DQN(Learner):
    def __init__(self, setup: Setup, random: np.random.Generator) -> None:
        super().__init__(setup, NetworkQ, random)
        with tf.device(self.config.DEVICE):
            self.target_network = NetworkQ(setup)  # the same seed gives it the same weights
        self.keep("target", [variable.value for variable in self.target_network.variables])
        self._replay = Replay(self.config, self.actions, setup.game.frame_shape, setup.game.dtype)
        self._steps_seen = 0
        self._updates_owed = 0.0

        self._predict = Compiled(lambda states: _best(self.network(states)), [self.states_spec], self.config.DEVICE)
        self._refresh_target = Compiled(self._copy_to_target, [], self.config.DEVICE)
        states, floats, indices = self.states_spec, tf.TensorSpec([None]), tf.TensorSpec([None], tf.int64)
        specs = Transitions(states, states, floats, floats, indices, indices, indices)
        self.compile_update(specs, branch=self.config.NETWORK not in MLPS)  # updates are nearly all of the work

    def predict(self, states: np.ndarray, schedule: Schedule) -> tuple[np.ndarray, np.ndarray]:
        best, values = self._predict(states)
        policy = np.full((len(states), len(self.actions)), schedule.epsilon / len(self.actions), np.float32)
        policy[np.arange(len(states)), best] += 1 - schedule.epsilon
        return policy, values

    def train(self, batch: Batch, schedule: Schedule) -> list[Metrics]:
        config, steps, metrics = self.config, int(batch.is_step.sum()), []
        with self.lock:
            self.observe(batch.states)
            self._replay.add(batch)
            self._steps_seen += steps
            self._updates_owed += np.clip(self._steps_seen - config.REPLAY_START, 0, steps) / config.STEPS_PER_UPDATE
            count, self._updates_owed = divmod(self._updates_owed, 1)
            done = int(self.optimizer.updates)
            for update in range(done, done + int(count)):
                if update % config.TARGET_UPDATE_FREQUENCY == 0:
                    self._refresh_target()
                metrics.append(self.update(self._replay.sample(batch.dependent, self.random), schedule))
        return metrics

    def loss(self, samples: Transitions, schedule: Schedule) -> Losses:
        _, next_values = _best(self.target_network(samples.next_states))
        targets = samples.rewards[:, None] + samples.discounts[:, None] * tf.stop_gradient(next_values)
        values = self.network(samples.states)  # [B, A⁺, atoms]
        regressed = tf.gather_nd(values, tf.stack([samples.pair_state, samples.pair_action], axis=1))
        pair_losses = losses.critic_loss(regressed, tf.gather(targets, samples.pair_target), self.config)
        value_loss = tf.math.unsorted_segment_sum(pair_losses, samples.pair_state, tf.shape(values)[0])
        return value_loss, {"value_loss": value_loss, **self.value_metrics(_best(values)[1])}

    def _copy_to_target(self) -> None:
        for target, source in zip(self.target_network.variables, self.network.variables, strict=True):
            target.assign(source)


def _best(values: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """values: [B, A⁺, atoms]. Returns the meta-actions with the highest mean [B], and their values [B, atoms]."""
    best = tf.argmax(tf.reduce_mean(values, axis=2), axis=1)
    return best, tf.gather(values, best, batch_dims=1)
