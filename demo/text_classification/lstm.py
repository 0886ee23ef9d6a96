"""Tells a definition's class by reading it with an LSTM, backwards, since its start says most."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

BUCKETS = 2**18

define_py_data_sources2(
    ["train"],
    ["test"],
    module="provider",
    obj="examples",
    args={"buckets": BUCKETS, "ordered": True},
)
settings(batch_size=128, learning_rate=0.05, learning_method=AdaGradOptimizer())

words = data_layer(name="words", size=BUCKETS)
table = ParamAttr(sparse_update=True, initial_std=0.05)
vectors = embedding_layer(input=words, size=64, param_attr=table)
features = first_seq(input=simple_lstm(input=vectors, size=64, reverse=True))
scores = fc_layer(input=features, size=45, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=45)))
