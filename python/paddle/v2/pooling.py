"""The kinds of pooling: `Max` is v1's `MaxPooling`, and so on."""

from paddle.trainer_config_helpers import poolings
from paddle.v2.renaming import renamed

_members = renamed(poolings, "Pooling")
globals().update(_members)
__all__ = list(_members)
