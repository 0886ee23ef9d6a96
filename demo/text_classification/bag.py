"""Tells a definition's class from the set of its words, by logistic regression."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

BUCKETS = 2**18

define_py_data_sources2(
    ["train"],
    ["test"],
    module="provider",
    obj="examples",
    args={"buckets": BUCKETS, "ordered": False},
)
settings(batch_size=128, learning_rate=0.2, learning_method=AdaGradOptimizer())

words = data_layer(name="words", size=BUCKETS)
table = ParamAttr(sparse_update=True, initial_std=0)
scores = fc_layer(input=words, size=45, act=SoftmaxActivation(), param_attr=table)
outputs(classification_cost(input=scores, label=data_layer(name="label", size=45)))
