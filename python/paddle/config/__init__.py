"""The low-level config language (`Layer`, `Input`, `Settings`, ...), in which helpers are written.

Running a config appends to one `TrainerConfig`, which `state.current()` holds.
"""

from paddle.config import arguments, data, groups, layers, model, parameters, refused, settings

__all__ = ["arguments", "data", "groups", "layers", "model", "parameters", "refused", "settings"]
