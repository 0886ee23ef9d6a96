"""Elementwise functions of a layer."""

from paddle.trainer_config_helpers import activations, layer_math
from paddle.v2.renaming import renamed

_members = renamed(layer_math)
_members["softmax"] = layer_math.function_of("softmax", activations.SoftmaxActivation())
globals().update(_members)
__all__ = list(_members)
