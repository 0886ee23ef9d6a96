"""v1's networks, under their own names."""

from paddle.trainer_config_helpers import networks
from paddle.v2.renaming import renamed

_members = {k: v for k, v in renamed(networks).items() if k not in ("inputs", "outputs")}
globals().update(_members)
__all__ = list(_members)
