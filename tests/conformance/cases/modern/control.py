"""v1's layers alone, as a control. Recorded from PyTorch."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.02, learning_method=MomentumOptimizer(0.5))

words = embedding_layer(name="table", input=data_layer(name="word", size=9), size=4)
out = fc_layer(
    name="out", input=fc_layer(name="h", input=words, size=6), size=9, act=SoftmaxActivation()
)
outputs(classification_cost(input=out, label=data_layer(name="label", size=9)))
