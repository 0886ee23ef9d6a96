"""A 784-256-128-10 network that tells ten kinds of clothing apart."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2(["train"], ["t10k"], module="provider", obj="images")
settings(
    batch_size=128,
    learning_rate=2e-3,
    learning_method=AdamOptimizer(),
    model_average=ModelAverage(0.5),
)

net = data_layer(name="pixels", size=784)
for size in (256, 128):
    net = fc_layer(input=net, size=size, act=ReluActivation())
scores = fc_layer(input=net, size=10, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=10)))
