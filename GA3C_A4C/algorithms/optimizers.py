"""RMSProp and Adam on TensorFlow's fused kernels.

Keras's optimisers make a pass over the weights for every arithmetic step, and its RMSProp is not GA3C's.
"""

from collections.abc import Sequence

import tensorflow as tf

from GA3C_A4C.Config import Config

ADAM_BETAS = (0.9, 0.999)


class Optimizer:
    def __init__(self, weights: Sequence[tf.Variable], config: Config) -> None:
        self._config = config
        self._weights = weights
        self.updates = tf.Variable(0, dtype=tf.int64)
        self._momenta = [tf.Variable(tf.zeros_like(weight)) for weight in weights]
        # TF1's RMSProp, and so GA3C's, starts its mean square at 1.
        start = tf.ones_like if config.OPTIMIZER == "rmsprop" else tf.zeros_like
        self._squares = [tf.Variable(start(weight)) for weight in weights]
        self.variables = [self.updates, *self._momenta, *self._squares]

    def apply(self, gradients: Sequence[tf.Tensor], learning_rate: tf.Tensor) -> None:
        config = self._config
        if config.USE_GRAD_CLIP:
            gradients, _ = tf.clip_by_global_norm(gradients, config.GRAD_CLIP_NORM)
        updates = tf.cast(self.updates.assign_add(1), tf.float32)
        beta1, beta2 = ADAM_BETAS
        for weight, momentum, square, gradient in zip(
            self._weights, self._momenta, self._squares, gradients, strict=True
        ):
            if config.OPTIMIZER == "rmsprop":
                tf.raw_ops.ResourceApplyRMSProp(
                    var=weight.handle,
                    ms=square.handle,
                    mom=momentum.handle,
                    lr=learning_rate,
                    rho=config.RMSPROP_DECAY,
                    momentum=config.RMSPROP_MOMENTUM,
                    epsilon=config.RMSPROP_EPSILON,
                    grad=gradient,
                )
            else:
                tf.raw_ops.ResourceApplyAdam(
                    var=weight.handle,
                    m=momentum.handle,
                    v=square.handle,
                    beta1_power=beta1**updates,
                    beta2_power=beta2**updates,
                    lr=learning_rate,
                    beta1=beta1,
                    beta2=beta2,
                    epsilon=config.ADAM_EPSILON,
                    grad=gradient,
                )
