"""What the helpers of all costs share."""

from collections.abc import Sequence
from typing import Any

from paddle.config.inputs import Input
from paddle.errors import ConfigError

from .attrs import ExtraAttr
from .layer_base import LayerOutput, add_layer, device_of, layers_of


def add_cost(
    name: str,
    type: str,
    layers: Sequence[LayerOutput],
    optional: LayerOutput | None,
    layer_attr: ExtraAttr | None,
    with_parameters: Sequence[Input] = (),
    **arguments: Any,
) -> LayerOutput:
    """It reads `layers`, then `optional` if given. `with_parameters` stand for the first few."""
    parents = layers_of([*layers] if optional is None else [*layers, optional])
    inputs = [*with_parameters, *(parent.name for parent in parents[len(with_parameters) :])]
    device = device_of(layer_attr, name)
    cost = add_layer(name, type, parents, inputs=inputs, device=device, **arguments)
    cost.size = 1
    return cost


def require_data_layer(name: str, layer: LayerOutput, role: str = "label") -> None:
    if layer.layer_type != "data":
        raise ConfigError(f"layer '{name}': its {role} '{layer.name}' must be a data layer")


def require_size(name: str, layer: LayerOutput, size: int) -> None:
    if layer.size != size:
        raise ConfigError(
            f"layer '{name}': its input '{layer.name}' must have size {size}, not {layer.size}"
        )
