"""Attention to another sequence, with rotary positions and shared key heads. Recorded from PyTorch."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.02, learning_method=MomentumOptimizer(0.5))

x, source = data_layer(name="x", size=3), data_layer(name="source", size=5)
q = rotary_layer(input=fc_layer(name="q", input=x, size=16), num_heads=4, base=50)
k = rotary_layer(input=fc_layer(name="k", input=source, size=8), num_heads=2, base=50)
net = attention_layer(
    query=q, key=k, value=fc_layer(name="v", input=source, size=8), num_heads=4, num_kv_heads=2
)
outputs(
    square_error_cost(
        input=fc_layer(name="out", input=net, size=2), label=data_layer(name="y", size=2)
    )
)
