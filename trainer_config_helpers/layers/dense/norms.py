"""Norms, distances and similarities. None adds an epsilon."""

import copy
from typing import Any

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer

__all__ = ["cos_sim", "l2_distance_layer", "row_l2_norm_layer", "sum_to_one_norm_layer"]

NORMALIZATIONS = ("z-score", "min-max", "decimal-scaling")


def sum_to_one_norm_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Divides each row by its sum.

    Args:
        input: each row must have a positive sum.

    Example:
        shares = sum_to_one_norm_layer(input=counts)
    """
    name, parents = auto_name(name, "sum_to_one_norm_layer"), as_layers([input])
    return add_layer(name, "sum_to_one_norm", parents, layer_attr=layer_attr)


@layer_type("sum_to_one_norm", "SumToOneNormLayer")
def declare_sum_to_one_norm(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "sum_to_one_norm", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer


def row_l2_norm_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """L2 normalization: divides each row by sqrt(sum(input^2)).

    Args:
        input: no row may be all zeros.

    Example:
        direction = row_l2_norm_layer(input=vector)
    """
    name, parents = auto_name(name, "row_l2_norm_layer"), as_layers([input])
    return add_layer(name, "row_l2_norm", parents, layer_attr=layer_attr)


@layer_type("row_l2_norm", "RowL2NormLayer")
def declare_row_l2_norm(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "row_l2_norm", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer


@layer_type("data_norm", "DataNormLayer")
def declare_data_norm(
    name: str, inputs: Inputs, data_norm_strategy: str = "z-score", **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "data_norm", inputs, data_norm_strategy=data_norm_strategy, **fields)
    layer.require_inputs(1)
    if data_norm_strategy not in NORMALIZATIONS:
        layer.fail(
            f"data_norm_strategy must be one of {NORMALIZATIONS}, not {data_norm_strategy!r}"
        )
    if layer.input_layers[0].type != "data":
        layer.fail(f"its input '{layer.input_layers[0].name}' must be a data layer")
    size = layer.set_size(layer.input_layers[0].size)
    statistics = layer.inputs[0] = copy.copy(layer.inputs[0])
    statistics.attributes = {**statistics.attributes, "is_static": True}
    layer.add_weight(0, [5, size])
    return layer


def l2_distance_layer(
    x: LayerOutput, y: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """The Euclidean distance of two rows: sqrt(sum((x - y)^2)). Equal rows get no gradient.

    Args:
        x, y: layers of equal size.

    Example:
        distance = l2_distance_layer(x=anchor, y=other)
    """
    name, parents = auto_name(name, "l2_distance_layer"), as_layers([x, y])
    return add_layer(name, "l2_distance", parents, layer_attr=layer_attr)


@layer_type("l2_distance", "L2DistanceLayer")
def declare_l2_distance(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "l2_distance", inputs, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


def cos_sim(
    a: LayerOutput,
    b: LayerOutput,
    scale: float = 1,
    size: int = 1,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The cosine similarity of two rows: scale * sum(a * b) / (|a| |b|).

    Args:
        a, b: dense layers, in which no vector may be all zeros.
        scale: a constant factor.
        size: with more than 1, a row of b holds this many vectors as wide as a, and each gives one
            column of the output.

    Example:
        similarity = cos_sim(a=user, b=movie, scale=5)
    """
    name, parents = auto_name(name, "cos_sim"), as_layers([a, b])
    if size == 1:
        return add_layer(name, "cos", parents, layer_attr=layer_attr, cos_scale=scale)
    return add_layer(name, "cos_vm", parents, layer_attr=layer_attr, cos_scale=scale, size=size)


@layer_type("cos", "CosSimLayer")
def declare_cos(name: str, inputs: Inputs, cos_scale: float = 1, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "cos", inputs, cos_scale=cos_scale, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


@layer_type("cos_vm", "CosSimVecMatLayer")
def declare_cos_vm(
    name: str, size: int, inputs: Inputs, cos_scale: float = 1, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "cos_vm", inputs, cos_scale=cos_scale, **fields)
    layer.require_inputs(2)
    layer.require_size(1, layer.set_size(size) * layer.input_layers[0].size)
    return layer
