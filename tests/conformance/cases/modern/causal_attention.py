"""Causal self-attention with learned positions. Recorded from PyTorch."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.02, learning_method=MomentumOptimizer(0.5))

word = data_layer(name="word", size=9)
places = embedding_layer(name="places", input=position_layer(input=word, max_length=8), size=6)
net = addto_layer(input=[embedding_layer(name="table", input=word, size=6), places])
q, k, v = (fc_layer(name=name, input=net, size=6) for name in "qkv")
net = addto_layer(input=[net, attention_layer(query=q, key=k, value=v, num_heads=2, causal=True)])
out = fc_layer(name="out", input=net, size=9, act=SoftmaxActivation())
outputs(classification_cost(input=out, label=data_layer(name="label", size=9)))
