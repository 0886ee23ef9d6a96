"""Elementwise layers."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_float, as_list, positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import current
from paddle.errors import ConfigError

from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias, weighted_inputs
from .merge import addto_layer

__all__ = [
    "clip_layer",
    "dropout_layer",
    "interpolation_layer",
    "power_layer",
    "prelu_layer",
    "scale_shift_layer",
    "scaling_layer",
    "slope_intercept_layer",
]


def dropout_layer(
    input: LayerOutput,
    dropout_rate: float | None = None,
    name: str | None = None,
    inverted: bool = False,
    rate: float | None = None,
) -> LayerOutput:
    """Dropout (Srivastava et al., 2014): training zeroes elements at random.

    Args:
        dropout_rate, rate: two names for the probability that an element is zeroed.
        inverted: whether training divides the other elements by 1 - `rate`, as PyTorch does. If
            not, testing multiplies by 1 - `rate`, as v1 did.

    Example:
        hidden = dropout_layer(input=hidden, dropout_rate=0.1, inverted=True)
    """
    name = auto_name(name, "dropout")
    if dropout_rate is not None and rate is not None:
        raise ConfigError(f"layer '{name}': give dropout_rate or rate, and not both")
    if dropout_rate is None and rate is None:
        raise ConfigError(f"layer '{name}': it needs a dropout_rate")
    attributes = ExtraAttr(drop_rate=rate if dropout_rate is None else dropout_rate)
    layer = addto_layer(input, name=name, layer_attr=attributes)
    if inverted:
        current().layer(layer.name).inverted_dropout = True
    return layer


def slope_intercept_layer(
    input: LayerOutput,
    name: str | None = None,
    slope: float = 1.0,
    intercept: float = 0.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An affine function with constant coefficients: slope * input + intercept.

    Args:
        slope, intercept: constants. To train them, use `scale_shift_layer`.

    Example:
        opposite = slope_intercept_layer(input=gate, slope=-1, intercept=1)
    """
    name, parents = auto_name(name, "slope_intercept_layer"), as_layers([input])
    return add_layer(
        name, "slope_intercept", parents, layer_attr=layer_attr, slope=slope, intercept=intercept
    )


@layer_type("slope_intercept", "SlopeInterceptLayer")
def declare_slope_intercept(
    name: str, inputs: Inputs, slope: float = 1.0, intercept: float = 0.0, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(
        name, "slope_intercept", inputs, slope=slope, intercept=intercept, **fields
    )
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    return layer


def scale_shift_layer(
    input: LayerOutput,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """An affine function with trained coefficients: w * input + bias, where each is one number.

    Args:
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        calibrated = scale_shift_layer(input=score)
    """
    name, parents = auto_name(name, "scale_shift"), as_layers([input])
    return add_layer(
        name,
        "scale_shift",
        parents,
        inputs=weighted_inputs(parents, param_attr),
        bias=make_bias(bias_attr, by_default=True),
    )


@layer_type("scale_shift", "ScaleShiftLayer")
def declare_scale_shift(
    name: str, inputs: Inputs, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "scale_shift", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    layer.add_weight(0, [1, 1])
    layer.add_bias(bias, 1)
    return layer


def clip_layer(input: LayerOutput, min: float, max: float, name: str | None = None) -> LayerOutput:
    """Clamps each element. The gradient passes where min <= input <= max.

    Args:
        min, max: the limits, with min < max.

    Example:
        bounded = clip_layer(input=x, min=-1, max=1)
    """
    name, parents = auto_name(name, "clip"), as_layers([input])
    return add_layer(name, "clip", parents, min=min, max=max)


@layer_type("clip", "ClipLayer")
def declare_clip(name: str, inputs: Inputs, min: float, max: float, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "clip", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.input_layers[0].size)
    if not as_float(min, f"layer '{name}': min") < as_float(max, f"layer '{name}': max"):
        layer.fail(f"min must be below max, but they are {min} and {max}")
    limits = layer.config.inputs[0].clip_conf
    limits.min, limits.max = min, max
    return layer


def scaling_layer(
    input: LayerOutput,
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Multiplies each row by that row's `weight`.

    Args:
        weight: a layer of size 1.

    Example:
        attended = scaling_layer(input=states, weight=attention)
    """
    name, parents = auto_name(name, "scaling_layer"), as_layers([weight, input])
    return add_layer(name, "scaling", parents, layer_attr=layer_attr)


@layer_type("scaling", "ScalingLayer")
def declare_scaling(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "scaling", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(0, 1)
    layer.set_size(layer.input_layers[1].size)
    return layer


def power_layer(
    input: LayerOutput,
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Raises each element of a row to the power of that row's `weight`.

    Args:
        weight: a layer of size 1. Its gradient needs a positive input.

    Example:
        sharpened = power_layer(input=focus, weight=gamma)
    """
    name, parents = auto_name(name, "power_layer"), as_layers([input, weight])
    return add_layer(
        name, "power", parents, layer_attr=layer_attr, inputs=[weight.name, input.name]
    )


@layer_type("power", "PowerLayer")
def declare_power(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "power", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(0, 1)
    layer.set_size(layer.input_layers[1].size)
    return layer


def interpolation_layer(
    input: Sequence[LayerOutput],
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Linear interpolation: weight * a + (1 - weight) * b, with one weight for each row.

    Args:
        input: [a, b], two layers of equal size.
        weight: a layer of size 1. It may lie outside [0, 1].

    Example:
        blend = interpolation_layer(input=[new, old], weight=gate)
    """
    name, parents = auto_name(name, "interpolation_layer"), as_layers([weight, *as_list(input)])
    return add_layer(name, "interpolation", parents, layer_attr=layer_attr)


@layer_type("interpolation", "InterpolationLayer")
def declare_interpolation(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "interpolation", inputs, **fields)
    layer.require_inputs(3)
    layer.require_size(0, 1)
    layer.set_size(layer.require_equal_sizes(1, 2))
    return layer


def prelu_layer(
    input: LayerOutput,
    name: str | None = None,
    partial_sum: int = 1,
    channel_shared: bool | None = None,
    num_channels: int | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Parametric ReLU (He et al., 2015): x where x > 0, and w * x elsewhere, with trained slopes w.

    Args:
        partial_sum: how many consecutive columns share a slope.
        channel_shared: for an image, in place of `partial_sum`: True for a single slope, and False
            for one in each channel.
        num_channels: by default those of the input.
        param_attr: by default the slopes start at 0.25.

    Example:
        rectified = prelu_layer(input=maps, channel_shared=False)
    """
    name, parents = auto_name(name, "prelu_layer"), as_layers([input])
    channels = num_channels or input.num_filters
    if channel_shared is not None:
        if partial_sum != 1:
            no_effect("partial_sum", f"on layer '{name}', beside channel_shared", "give only one")
        partial_sum = input.height * input.width
        if not partial_sum:
            raise ConfigError(
                f"layer '{name}': channel_shared needs an image, "
                f"but '{input.name}' has no height and width"
            )
    if channel_shared:
        partial_sum *= positive_int(channels, f"layer '{name}': with channel_shared, num_channels")
    slopes = weighted_inputs(parents, param_attr or ParamAttr(initial_mean=0.25, initial_std=0.0))
    layer = add_layer(
        name, "prelu", parents, layer_attr=layer_attr, inputs=slopes, partial_sum=partial_sum
    )
    layer.num_filters = channels
    return layer


@layer_type("prelu", "ParameterReluLayer")
def declare_prelu(name: str, inputs: Inputs, partial_sum: int = 1, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "prelu", inputs, **fields)
    layer.require_inputs(1)
    size = layer.set_size(layer.input_layers[0].size)
    shared = positive_int(partial_sum, f"layer '{name}': partial_sum")
    if size % shared:
        layer.fail(f"partial_sum is {shared}, which does not divide its size, {size}")
    layer.set(partial_sum=shared)
    layer.copy_geometry(layer.input_layers[0])
    layer.add_weight(0, [1, size // shared])
    return layer
