"""Solves a differential equation with a physics-informed network (Raissi et al., 2019).

The equation is a damped oscillator, u'' + DAMPING u' + STIFFNESS u = 0, with u(0) = 1 and
u'(0) = 0. The network never sees the solution: its cost is the square of the left-hand side.
"""

from __future__ import annotations

from oscillator import DAMPING, DURATION, STIFFNESS

from paddle.trainer_config_helpers import *

define_py_data_sources2(["32000"], ["601"], module="provider", obj="times")
settings(
    batch_size=64,
    learning_rate=0.01,
    learning_method=AdamOptimizer(),
    learning_rate_schedule="discexp",
    learning_rate_decay_a=0.88,
    learning_rate_decay_b=32_000,
)

t = data_layer(name="t", size=1)
hidden = t * (4 / DURATION) - 2
for _ in range(3):
    hidden = fc_layer(input=hidden, size=32, act=TanhActivation())
free = fc_layer(input=hidden, size=1, act=LinearActivation())
# The factor and its slope are 0 at t = 0, so any weights meet both initial conditions.
u = addto_layer(name="u", input=layer_math.square(layer_math.tanh(t)) * free + 1)

velocity = gradient_layer(output=u, input=t)
acceleration = gradient_layer(output=velocity, input=t)
residual = acceleration + DAMPING * velocity + STIFFNESS * u
outputs(sum_cost(input=layer_math.square(residual)))
