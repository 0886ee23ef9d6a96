"""`add_cost`, which every cost helper ends in, and the checks of labels and weights."""

from collections.abc import Sequence
from typing import Any

from paddle.config.check_costs import COSTS_WITH_COEFF
from paddle.config.inputs import Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.errors import ConfigError

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers
from ..add_layer import add_layer, device_only


def add_cost(
    name: str,
    type: str,
    layers: Sequence[LayerOutput],
    optional: LayerOutput | None,
    layer_attr: ExtraAttr | None,
    with_parameters: Sequence[Input] = (),
    **arguments: Any,
) -> LayerOutput:
    """Adds a cost over `layers`, and then `optional` if it is given.

    `with_parameters` replaces the first inputs, where those have weights.
    """
    parents = as_layers([*layers] if optional is None else [*layers, optional])
    inputs = [*with_parameters, *(parent.name for parent in parents[len(with_parameters) :])]
    device = device_only(layer_attr, name)
    cost = add_layer(name, type, parents, inputs=inputs, device=device, **arguments)
    cost.size = 1
    return cost


def add_cost_of_type(
    name: str,
    type: str,
    layers: Sequence[LayerOutput],
    weight: LayerOutput | None,
    layer_attr: ExtraAttr | None,
    coeff: float,
) -> LayerOutput:
    """For `classification_cost` and `regression_cost`, whose type a config may choose."""
    if type not in (types := sorted(COSTS_WITH_COEFF - {"crf", "rank-cost"})):
        raise ConfigError(f"layer '{name}': cost must be one of {', '.join(types)}, not {type!r}")
    cost = add_cost(name, type, layers, weight, layer_attr, coeff=coeff)
    cost.layer_type = "cost"
    return cost


def require_data_layer(name: str, layer: LayerOutput, role: str = "label") -> None:
    if layer.layer_type != "data":
        raise ConfigError(f"layer '{name}': its {role} '{layer.name}' must be a data layer")


def require_size(name: str, layer: LayerOutput, size: int) -> None:
    if layer.size != size:
        raise ConfigError(
            f"layer '{name}': its input '{layer.name}' must have size {size}, not {layer.size}"
        )


def require_weight(layer: LayerBuilder, index: int) -> None:
    """Requires `index` inputs, and allows a weight of size 1 after them."""
    layer.require_inputs(index, index + 1)
    if len(layer.inputs) > index:
        layer.require_size(index, 1)


def declare_row_cost(
    type: str, weight: int = 2, scalars: int = 0, equal_sizes: bool = False
) -> None:
    """Declares a type of cost that compares each row with its label, and has no parameter.

    Args:
        weight: the index of the optional weight among the inputs.
        scalars: how many of the first inputs must have size 1.
        equal_sizes: whether the first two inputs must have the same size.
    """

    @layer_type(type)
    def row_cost(
        name: str, inputs: Inputs, device: int | None = None, coeff: float = 1.0
    ) -> LayerBuilder:
        layer = LayerBuilder(name, type, inputs, device=device, size=1, coeff=coeff)
        require_weight(layer, weight)
        for index in range(scalars):
            layer.require_size(index, 1)
        if equal_sizes:
            layer.require_equal_sizes(0, 1)
        return layer
