"""The evaluators: `auc` is v1's `auc_evaluator`, and so on."""

from paddle.trainer_config_helpers import evaluators
from paddle.v2.renaming import renamed

_members = renamed(evaluators, "_evaluator")
globals().update(_members)
__all__ = list(_members)
