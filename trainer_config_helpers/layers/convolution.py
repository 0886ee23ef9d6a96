"""Convolutions. An image is a row laid out [channel][y][x], and pairs are (x, y)."""

import math
from typing import Any

from paddle.config.inputs import Input
from paddle.config.layers.convolution import (
    Conv,
    Conv3D,
    ConvOperator,
    ConvProjection,
    ConvTransOperator,
    ConvTransProjection,
    Filters,
)
from paddle.config.layers.mixed import Term
from paddle.errors import ConfigError, about

from ..activations import BaseActivation, ReluActivation
from ..attrs import NORMAL, ExtraAttr, ParamAttr
from ..image_base import PerAxis, add_image_layer, axes_of, channels_of
from ..layer_base import BiasAttr, LayerOutput, bias_of, keywords_of, layers_of, named
from .projections import term_over

__all__ = ["conv_operator", "conv_projection", "img_conv3d_layer", "img_conv_layer"]


def filter_keywords(param_attr: ParamAttr | None, filters: Filters) -> dict[str, Any]:
    """He initialization, as v1 has it: as if the filters were square, flat and in one group."""
    keywords = keywords_of(param_attr)
    if not keywords.get("initial_smart"):
        return keywords
    return keywords | {
        "initial_mean": 0.0,
        "initial_std": math.sqrt(2 / (filters.size[0] ** 2 * filters.channels)),
        "initial_strategy": NORMAL,
        "initial_smart": False,
    }


def both_axes(**arguments: tuple[PerAxis, int | None]) -> dict[str, Any]:
    """Keywords for `Conv`, from each argument with its `_y`."""
    keywords = {}
    for what, (given, y) in arguments.items():
        keywords[what], keywords[f"{what}_y"] = axes_of(what, given, y)
    return keywords


def chosen_type(layer_type: str | None, trans: bool, types: list[str]) -> str:
    if layer_type not in (None, *types):
        raise ConfigError(
            f"with trans={trans}, layer_type must be one of {types}, not {layer_type!r}"
        )
    return layer_type or types[0]


def img_conv_layer(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    name: str | None = None,
    num_channels: int | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    dilation: PerAxis = 1,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    shared_biases: bool = True,
    layer_attr: ExtraAttr | None = None,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    dilation_y: int | None = None,
    trans: bool = False,
    layer_type: str | None = None,
) -> LayerOutput:
    """act(the input's cross-correlation with each filter + bias).

    A filter spans k = (filter_size - 1) * dilation + 1 cells, and takes an extent of n to
    (n + 2 * padding - k) // stride + 1. The weight is [filters][channels / groups][y][x].

    Args:
        filter_size, stride, padding, dilation: a number or an (x, y) pair. With the argument of
            the same name and `_y`, the number is for x alone.
        num_channels: by default those of the input.
        act: ReLU by default.
        groups: splits channels and filters into this many convolutions, side by side.
        param_attr: by default Normal(0, sqrt(2 / (the filter's width^2 * channels))).
        shared_biases: a bias for each filter, or else for each output value.
        trans: the transpose, which takes n to (n - 1) * stride + k - 2 * padding. Its weight is
            [channels][filters / groups][y][x].
        layer_type: "exconv" or "cudnn_conv", with a final "t" if `trans`. They all run alike.

    Example:
        maps = img_conv_layer(input=image, filter_size=3, num_filters=32, padding=1)
    """
    name = named(name, "conv")
    with about(f"layer '{name}'"):
        base = "convt" if trans else "conv"
        type = chosen_type(layer_type, trans, [base, f"ex{base}", f"cudnn_{base}"])
        axes = both_axes(
            filter_size=(filter_size, filter_size_y),
            stride=(stride, stride_y),
            padding=(padding, padding_y),
            dilation=(dilation, dilation_y),
        )
        filters = Conv(channels=channels_of(input, num_channels), groups=groups, **axes)
    return add_image_layer(
        name,
        type,
        input,
        Input(input.name, conv=filters, **filter_keywords(param_attr, filters)),
        num_filters,
        num_filters=num_filters,
        act=act or ReluActivation(),
        bias=bias_of(bias_attr, by_default=True),
        shared_biases=shared_biases,
        layer_attr=layer_attr,
    )


def img_conv3d_layer(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    name: str | None = None,
    num_channels: int | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    shared_biases: bool = True,
    layer_attr: ExtraAttr | None = None,
    trans: bool = False,
    layer_type: str | None = None,
) -> LayerOutput:
    """`img_conv_layer` over volumes of [channel][z][y][x], without dilation.

    Args:
        input: it must have a depth, a height and a width.
        filter_size, stride, padding: a number or an (x, y, z) triple.
        trans: the transpose. Its weight is [filters][z][y][x][channels / groups].

    Example:
        features = img_conv3d_layer(input=clip, filter_size=(3, 3, 2), num_filters=16)
    """
    name = named(name, "conv3d")
    with about(f"layer '{name}'"):
        type = chosen_type(layer_type, trans, ["deconv3d" if trans else "conv3d"])
        axes = {}
        for what, given in {
            "filter_size": filter_size,
            "stride": stride,
            "padding": padding,
        }.items():
            axes[what], axes[f"{what}_y"], axes[f"{what}_z"] = axes_of(what, given, None, None)
        filters = Conv3D(channels=channels_of(input, num_channels), groups=groups, **axes)
    return add_image_layer(
        name,
        type,
        input,
        Input(input.name, conv=filters, **filter_keywords(param_attr, filters)),
        num_filters,
        num_filters=num_filters,
        act=act or ReluActivation(),
        bias=bias_of(bias_attr, by_default=True),
        shared_biases=shared_biases,
        layer_attr=layer_attr,
    )


def conv_projection(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    num_channels: int | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    groups: int = 1,
    param_attr: ParamAttr | None = None,
    trans: bool = False,
) -> Term:
    """`img_conv_layer` without dilation, bias or activation, as a term.

    If a layer's first term is such a projection and not transposed, the layer's bias has a value
    for each filter of its terms, not for each output value.

    Args:
        All are those of `img_conv_layer`.

    Example:
        concat_layer(input=[conv_projection(x, 1, 16), conv_projection(x, 3, 32, padding=1)])
    """
    with about("conv_projection"):
        axes = both_axes(
            filter_size=(filter_size, filter_size_y),
            stride=(stride, stride_y),
            padding=(padding, padding_y),
        )
        filters = Conv(channels=channels_of(input, num_channels), groups=groups, **axes)
        return term_over(
            input,
            ConvTransProjection if trans else ConvProjection,
            num_filters=num_filters,
            conv_conf=filters,
            **filter_keywords(param_attr, filters),
        )


def conv_operator(
    img: LayerOutput,
    filter: LayerOutput,
    filter_size: int,
    num_filters: int,
    num_channels: int | None = None,
    stride: int = 1,
    padding: int = 0,
    filter_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    trans: bool = False,
) -> Term:
    """Convolves each row of `img` with the filters in the same row of `filter`. It has no weight.

    Args:
        filter: a layer whose rows are laid out as the weight of `img_conv_layer`, which also
            explains the other arguments.

    Example:
        mixed_layer(input=conv_operator(img=image, filter=made, filter_size=3, num_filters=4))
    """
    with about("conv_operator"):
        parents = layers_of([img, filter])
        filters = Conv(
            filter_size,
            channels_of(img, num_channels),
            padding,
            stride,
            filter_size_y=filter_size_y,
            padding_y=padding_y,
            stride_y=stride_y,
        )
        operator = ConvTransOperator if trans else ConvOperator
        term = operator([img.name, filter.name], num_filters, filters)
    term.parents = parents
    return term
