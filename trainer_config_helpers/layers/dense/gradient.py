"""The derivative of one layer by another, as a layer."""

from typing import Any

from paddle.config.layer import Inputs, LayerBuilder, layer_type, warn

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer

__all__ = ["gradient_layer"]


def gradient_layer(
    output: LayerOutput,
    input: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The derivative of the sum of all elements of `output` by `input`, in the shape of `input`.

    It is an ordinary layer. It can feed a cost, be predicted, or be differentiated again.

    Args:
        output: the dense layer to differentiate.
        input: a dense layer that `output` depends on, which may be a data layer.

    Example:
        height = fc_layer(input=fc_layer(input=x, size=32), size=1, act=LinearActivation())
        slope = gradient_layer(output=height, input=x)
    """
    name, parents = auto_name(name, "gradient_layer"), as_layers([output, input])
    layer = add_layer(name, "gradient", parents, layer_attr=layer_attr)
    layer.num_filters = input.num_filters
    return layer


@layer_type("gradient", "GradientLayer")
def declare_gradient(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "gradient", inputs, **fields)
    layer.require_inputs(2)
    output, input = layer.input_layers
    if output.active_type == "softmax" and output.name != input.name:
        warn(
            name,
            f"it is always 0, since the softmax '{output.name}' sums to 1; "
            "choose a class with a slice_projection",
        )
    layer.set_size(input.size)
    layer.copy_geometry(input)
    return layer
