"""The layers: `fc` is v1's `fc_layer`, and so on."""

from typing import Any

from paddle.config.parameters import INITIALIZERS
from paddle.config.state import Message, current
from paddle.errors import ConfigError
from paddle.python2.strings import as_unicode
from paddle.trainer.PyDataProvider2 import InputType
from paddle.trainer_config_helpers import layers
from paddle.trainer_config_helpers.layer_output import LayerOutput, Layers
from paddle.trainer_config_helpers.layers.dense.data import data_layer
from paddle.v2.renaming import renamed
from paddle.v2.topology import Topology, find_layer

_COSTS = ("cross_entropy", "cross_entropy_with_selfnorm", "multi_binary_label_cross_entropy")
_members = renamed(layers, "_layer", {"maxid_layer": "max_id"} | {n: f"{n}_cost" for n in _COSTS})
_members |= {f"{name}V2": _members[name] for name in ("GeneratedInput", "StaticInput")}  # 0.10's.
globals().update(_members)
# `import *` must not hide Python's own print.
__all__ = [name for name in _members if name != "print"]
__all__ += ["get_layer", "parse_network"]


def data(name: str, type: InputType, **others: Any) -> LayerOutput:
    """An input of the network. `others`, such as `height` and `width`, are `data_layer`'s."""
    if not isinstance(type, InputType):
        raise ConfigError(
            f"layer '{name}': type must be one such as data_type.dense_vector(3), not {type!r}"
        )
    layer = data_layer(name, type.dim, **others)
    current().input_types[layer.full_name] = InputType(layer.size, type.seq_type, type.type)
    vars(layer).update(data_type=type, type=type)  # The second is 0.10's name.
    return layer


def get_layer(name: str) -> LayerOutput | None:
    return find_layer(current(), as_unicode(name))


def parse_network(output_layers: Layers, extra_layers: Layers | None = None) -> Message:
    """The `ModelConfig` of what these layers depend on, such as for py_paddle."""
    topology = Topology(output_layers, extra_layers)
    model = topology.proto()
    for parameter in model.parameters:
        if function := topology.state.initializers.get(parameter.name):
            parameter.initializer = len(INITIALIZERS)
            INITIALIZERS.append((parameter.name, function))
    return model
