"""Repeat, reshape and transpose."""

from typing import Any

from paddle.config.fields import positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer

__all__ = ["repeat_layer", "resize_layer", "trans_layer"]


def repeat_layer(
    input: LayerOutput,
    num_repeats: int,
    as_row_vector: bool = True,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Tiles each row, as in x0 x1 ... x0 x1 ..., and applies act.

    Args:
        num_repeats: the number of copies.
        as_row_vector: False repeats each element instead: x0 x0 ... x1 x1 ...
        act: the activation; none by default.

    Example:
        wide = repeat_layer(input=gate, num_repeats=64)
    """
    name, parents = auto_name(name, "repeat_layer"), as_layers([input])
    return add_layer(
        name,
        "featmap_expand",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        num_filters=num_repeats,
        as_row_vector=as_row_vector,
    )


@layer_type("featmap_expand", "FeatMapExpandLayer")
def declare_featmap_expand(
    name: str,
    inputs: Inputs,
    num_filters: int | None = None,
    as_row_vector: bool = True,
    bias: bool | Bias = False,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "featmap_expand", inputs, **fields)
    layer.require_inputs(1)
    if bias:
        layer.fail("it cannot have a bias")
    repeats = positive_int(num_filters, f"layer '{name}': the number of repeats")
    layer.set(num_filters=repeats, user_arg=None if as_row_vector else "as_col_vec")
    layer.set_size(repeats * layer.input_layers[0].size)
    return layer


def resize_layer(input: LayerOutput, size: int, name: str | None = None) -> LayerOutput:
    """Reshapes the whole batch into rows of `size`.

    Args:
        size: it must divide the count of numbers in each batch. The rows form no sequences.

    Example:
        points = resize_layer(input=corners, size=2)
    """
    name, parents = auto_name(name, "resize"), as_layers([input])
    return add_layer(name, "resize", parents, size=size)


@layer_type("resize", "ResizeLayer")
def declare_resize(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "resize", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(size)
    return layer


def trans_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Transposes the whole batch: a row for each column of the input.

    Args:
        input: a dense layer. The result declares the same size, but is as wide as the batch has
            rows. A later layer with weights needs the two to be equal.

    Example:
        columns = trans_layer(input=hidden)
    """
    name, parents = auto_name(name, "trans_layer"), as_layers([input])
    return add_layer(name, "trans", parents, layer_attr=layer_attr)


@layer_type("trans", "TransLayer")
def declare_trans(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "trans", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer
