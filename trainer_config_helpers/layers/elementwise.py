"""Layers in which an element of the output depends on that element of the input."""

from collections.abc import Sequence

from paddle.config.fields import as_list, positive
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import (
    BiasAttr,
    LayerOutput,
    add_layer,
    bias_of,
    layers_of,
    named,
    weighted,
)

__all__ = [
    "clip_layer",
    "interpolation_layer",
    "power_layer",
    "prelu_layer",
    "scale_shift_layer",
    "scaling_layer",
    "slope_intercept_layer",
]


def slope_intercept_layer(
    input: LayerOutput,
    name: str | None = None,
    slope: float = 1.0,
    intercept: float = 0.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """slope * input + intercept.

    Args:
        slope, intercept: constants. To train them, use `scale_shift_layer`.

    Example:
        opposite = slope_intercept_layer(input=gate, slope=-1, intercept=1)
    """
    name, parents = named(name, "slope_intercept_layer"), layers_of([input])
    return add_layer(
        name, "slope_intercept", parents, layer_attr=layer_attr, slope=slope, intercept=intercept
    )


def clip_layer(input: LayerOutput, min: float, max: float, name: str | None = None) -> LayerOutput:
    """Clamps each element. The gradient passes where min <= input <= max.

    Args:
        min, max: the limits, with min < max.

    Example:
        bounded = clip_layer(input=x, min=-1, max=1)
    """
    name, parents = named(name, "clip"), layers_of([input])
    return add_layer(name, "clip", parents, min=min, max=max)


def scaling_layer(
    input: LayerOutput,
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """weight * input, with one weight for each row.

    Args:
        weight: a layer of size 1.

    Example:
        attended = scaling_layer(input=states, weight=attention)
    """
    name, parents = named(name, "scaling_layer"), layers_of([weight, input])
    return add_layer(name, "scaling", parents, layer_attr=layer_attr)


def power_layer(
    input: LayerOutput,
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Each element of a row to the power of that row's weight.

    Args:
        weight: a layer of size 1. Its gradient needs a positive input.

    Example:
        sharpened = power_layer(input=focus, weight=gamma)
    """
    name, parents = named(name, "power_layer"), layers_of([input, weight])
    return add_layer(
        name, "power", parents, layer_attr=layer_attr, inputs=[weight.name, input.name]
    )


def interpolation_layer(
    input: Sequence[LayerOutput],
    weight: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """weight * a + (1 - weight) * b, with one weight for each row.

    Args:
        input: [a, b], of one size.
        weight: a layer of size 1, which may be any number.

    Example:
        blend = interpolation_layer(input=[new, old], weight=gate)
    """
    name, parents = named(name, "interpolation_layer"), layers_of([weight, *as_list(input)])
    return add_layer(name, "interpolation", parents, layer_attr=layer_attr)


def scale_shift_layer(
    input: LayerOutput,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """w * input + bias, where both are single trained numbers.

    Args:
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        calibrated = scale_shift_layer(input=score)
    """
    name, parents = named(name, "scale_shift"), layers_of([input])
    return add_layer(
        name,
        "scale_shift",
        parents,
        inputs=weighted(parents, param_attr),
        bias=bias_of(bias_attr, by_default=True),
    )


def prelu_layer(
    input: LayerOutput,
    name: str | None = None,
    partial_sum: int = 1,
    channel_shared: bool | None = None,
    num_channels: int | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """x where x > 0, and w * x elsewhere, with trained slopes w.

    Args:
        partial_sum: how many consecutive columns share a slope.
        channel_shared: for an image, in place of `partial_sum`: True for a single slope, and False
            for one in each channel.
        num_channels: by default those of the input.
        param_attr: by default the slopes start at 0.25.

    Example:
        rectified = prelu_layer(input=maps, channel_shared=False)
    """
    name, parents = named(name, "prelu_layer"), layers_of([input])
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
        partial_sum *= positive(channels, f"layer '{name}': with channel_shared, num_channels")
    slopes = weighted(parents, param_attr or ParamAttr(initial_mean=0.25, initial_std=0.0))
    layer = add_layer(
        name, "prelu", parents, layer_attr=layer_attr, inputs=slopes, partial_sum=partial_sum
    )
    layer.num_filters = channels
    return layer
