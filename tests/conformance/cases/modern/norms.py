"""Both norms, GELU in both forms, and SiLU. Recorded from PyTorch."""

from __future__ import annotations

from paddle.trainer_config_helpers import *

define_py_data_sources2("train.list", "test.list", module="provider", obj="process")
settings(batch_size=4, learning_rate=0.02, learning_method=MomentumOptimizer(0.5))

net = fc_layer(name="a", input=data_layer(name="x", size=5), size=7, act=GeluActivation())
net = fc_layer(
    name="b", input=layer_norm_layer(name="norm", input=net), size=6, act=SiluActivation()
)
net = rms_norm_layer(name="rmsnorm", input=net, epsilon=0.1)
net = fc_layer(name="c", input=net, size=5, act=GeluActivation(approximate=True))
out = fc_layer(name="out", input=net, size=2, act=LinearActivation())
outputs(square_error_cost(input=out, label=data_layer(name="y", size=2)))
