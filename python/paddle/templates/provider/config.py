"""Tells which arm of a spiral a point lies on."""

from __future__ import annotations  # Says that this is Python 3.

from paddle.trainer_config_helpers import *

define_py_data_sources2(["train.csv"], ["test.csv"], module="provider", obj="points")
settings(batch_size=32, learning_rate=0.01, learning_method=AdamOptimizer())

width = get_config_arg("width", int, 32)  # Try --config_args=width=4.
point = data_layer(name="point", size=2)
lower = fc_layer(name="lower", input=point, size=width, act=ReluActivation())
upper = fc_layer(name="upper", input=lower, size=width, act=ReluActivation())
scores = fc_layer(name="scores", input=upper, size=3, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="arm", size=3)))
