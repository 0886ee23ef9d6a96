"""What the helpers for sequences and recurrent cells have in common."""

from paddle.config.inputs import Bias
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from .activations import BaseActivation
from .layer_base import BiasAttr, bias_of

CELL_ACTIVATIONS = ("sigmoid", "tanh", "relu", "linear", "")


def bias_only_from_attr(name: str, bias_attr: BiasAttr) -> Bias | bool:
    """For the layers to which v1 gave no bias for True. Their checkpoints have none."""
    if bias_attr is True:
        no_effect("bias_attr=True", f"on layer '{name}'", "for a bias, give a ParamAttr")
        return False
    return bias_of(bias_attr, by_default=False)


def cell_activation(name: str, argument: str, act: BaseActivation | None, default: str) -> str:
    """The `active_type` of an activation inside an LSTM or a GRU."""
    if act is None:
        return default
    if not isinstance(act, BaseActivation) or act.name not in CELL_ACTIVATIONS:
        raise ConfigError(
            f"layer '{name}': {argument} must be a sigmoid, tanh, relu or linear activation, "
            f"not {act!r}"
        )
    return act.name
