"""Two fully connected layers over points that lie around three centres."""

from paddle.trainer_config_helpers import *

define_py_data_sources2(["600"], ["90"], module="samples", obj="points")
settings(batch_size=20, learning_rate=0.005, learning_method=MomentumOptimizer(0.5))

point = data_layer(name="point", size=5)
hidden = fc_layer(name="hidden", input=point, size=9, layer_attr=ExtraAttr(drop_rate=0.1))
hidden = addto_layer(name="shifted", input=hidden, bias_attr=True, layer_attr=ExtraAttr(device=-1))
scores = fc_layer(name="scores", input=hidden, size=3, act=SoftmaxActivation())
outputs(classification_cost(input=scores, label=data_layer(name="label", size=3)))
