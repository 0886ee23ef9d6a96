"""Two convolutions with pooling, for the same pictures.

paddle train --config=convolution.py --num_passes=5
"""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2(["train"], ["t10k"], module="provider", obj="images")
settings(
    batch_size=64,
    learning_rate=2e-3,
    learning_method=AdamOptimizer(),
    model_average=ModelAverage(0.5),
)

net = data_layer(name="pixels", size=784, height=28, width=28)
for filters in (32, 64):
    net = img_conv_layer(input=net, num_filters=filters, filter_size=3, padding=1)
    net = img_pool_layer(input=net, pool_size=2, stride=2)
net = fc_layer(input=dropout_layer(net, 0.25), size=128, act=ReluActivation())
scores = fc_layer(input=net, size=10, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=10)))
