"""The activations: `Relu` is v1's `ReluActivation`, and so on."""

from paddle.trainer_config_helpers import activations
from paddle.v2.renaming import renamed

_members = renamed(activations, "Activation")
globals().update(_members)
__all__ = list(_members)
