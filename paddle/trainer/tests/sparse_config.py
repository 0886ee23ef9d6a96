"""A 65536 x 128 embedding with sparse updates, under AdaGrad."""

from paddle.trainer_config_helpers import *

define_py_data_sources2(["600"], ["90"], module="samples", obj="words")
settings(batch_size=20, learning_rate=0.05, learning_method=AdaGradOptimizer())

word = data_layer(name="word", size=65536)
vector = embedding_layer(
    input=word, size=128, param_attr=ParamAttr(sparse_update=True), layer_attr=ExtraAttr(device=-1)
)
scores = fc_layer(input=vector, size=3, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=3)))
