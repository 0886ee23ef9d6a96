"""Blocks of convolution and pooling, and the VGG networks."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive_int
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError, about

from ..activations import BaseActivation, LinearActivation, ReluActivation, SoftmaxActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_output import LayerOutput, auto_name
from ..layers.add_layer import BiasAttr
from ..layers.dense.elementwise import dropout_layer
from ..layers.dense.linear import fc_layer
from ..layers.image.convolution import img_conv_layer
from ..layers.image.geometry import PerAxis, input_channels
from ..layers.image.norms import batch_norm_layer
from ..layers.image.pooling import img_pool_layer
from ..poolings import BasePoolingType

__all__ = [
    "img_conv_bn_pool",
    "img_conv_group",
    "img_separable_conv",
    "simple_img_conv_pool",
    "small_vgg",
    "vgg_16_network",
]

MIN_DROP_RATE = 1e-5


def simple_img_conv_pool(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    pool_size: int,
    name: str | None = None,
    pool_type: BasePoolingType | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    conv_stride: PerAxis = 1,
    conv_padding: PerAxis = 0,
    bias_attr: BiasAttr = None,
    num_channel: int | None = None,
    param_attr: ParamAttr | None = None,
    shared_bias: bool = True,
    conv_layer_attr: ExtraAttr | None = None,
    pool_stride: int = 1,
    pool_padding: int = 0,
    pool_layer_attr: ExtraAttr | None = None,
    *,
    pool_start: int | None = None,
) -> LayerOutput:
    """An `img_conv_layer` NAME_conv, followed by an `img_pool_layer` NAME_pool.

    Args:
        filter_size, num_filters, act, groups, conv_*, bias_attr, num_channel, param_attr,
            shared_bias: for the convolution, by default with ReLU.
        pool_*: for the pooling, by default the maximum with a stride of 1.

    Example:
        simple_img_conv_pool(input=image, filter_size=5, num_filters=20, pool_size=2, pool_stride=2)
    """
    name = auto_name(name, "conv_pool")
    maps = img_conv_layer(
        input,
        filter_size,
        num_filters,
        f"{name}_conv",
        num_channel,
        act,
        groups,
        conv_stride,
        conv_padding,
        bias_attr=bias_attr,
        param_attr=param_attr,
        shared_biases=shared_bias,
        layer_attr=conv_layer_attr,
    )
    return img_pool_layer(
        maps,
        pool_size,
        f"{name}_pool",
        None,
        pool_type,
        pool_stride,
        pool_padding,
        pool_layer_attr,
        start=pool_start,
    )


def img_conv_bn_pool(
    input: LayerOutput,
    filter_size: PerAxis,
    num_filters: int,
    pool_size: int,
    name: str | None = None,
    pool_type: BasePoolingType | None = None,
    act: BaseActivation | None = None,
    groups: int = 1,
    conv_stride: PerAxis = 1,
    conv_padding: PerAxis = 0,
    conv_bias_attr: BiasAttr = None,
    num_channel: int | None = None,
    conv_param_attr: ParamAttr | None = None,
    shared_bias: bool = True,
    conv_layer_attr: ExtraAttr | None = None,
    bn_param_attr: ParamAttr | None = None,
    bn_bias_attr: BiasAttr = None,
    bn_layer_attr: ExtraAttr | None = None,
    pool_stride: int = 1,
    pool_padding: int = 0,
    pool_layer_attr: ExtraAttr | None = None,
    *,
    pool_start: int | None = None,
) -> LayerOutput:
    """A linear convolution NAME_conv, a `batch_norm_layer` NAME_bn, and a pooling NAME_pool.

    Args:
        filter_size, num_filters, groups, conv_*, num_channel, shared_bias: for the convolution.
        pool_*: for the pooling, by default the maximum with a stride of 1.
        act, bn_*: for the batch norm, by default with ReLU.

    Example:
        img_conv_bn_pool(input=image, filter_size=3, num_filters=32, pool_size=2, pool_stride=2)
    """
    name = auto_name(name, "conv_bn_pool")
    linear = img_conv_layer(
        input,
        filter_size,
        num_filters,
        f"{name}_conv",
        num_channel,
        LinearActivation(),
        groups,
        conv_stride,
        conv_padding,
        bias_attr=conv_bias_attr,
        param_attr=conv_param_attr,
        shared_biases=shared_bias,
        layer_attr=conv_layer_attr,
    )
    maps = batch_norm_layer(
        linear,
        act,
        f"{name}_bn",
        bias_attr=bn_bias_attr,
        param_attr=bn_param_attr,
        layer_attr=bn_layer_attr,
    )
    return img_pool_layer(
        maps,
        pool_size,
        f"{name}_pool",
        None,
        pool_type,
        pool_stride,
        pool_padding,
        pool_layer_attr,
        start=pool_start,
    )


def img_separable_conv(
    input: LayerOutput,
    num_channels: int,
    num_out_channels: int,
    filter_size: PerAxis,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    depth_multiplier: int = 1,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    shared_bias: bool = True,
    layer_type: str | None = "exconv",
    name: str | None = None,
) -> LayerOutput:
    """A linear depthwise convolution NAME_depthwise_conv, and a 1 x 1 one NAME_pointwise_conv.

    Args:
        num_channels, num_out_channels: the channels of the input and of the output.
        filter_size, stride, padding, layer_type: for the depthwise convolution.
        depth_multiplier: its number of filters for each channel.
        act: for the 1 x 1 convolution; ReLU by default.
        bias_attr, param_attr, shared_bias: for both.

    Example:
        img_separable_conv(input=maps, num_channels=32, num_out_channels=64, filter_size=3)
    """
    name = auto_name(name, "separable_conv")
    with about(f"'{name}'"):
        channels = positive_int(input_channels(input, num_channels), "num_channels")
        filters = channels * positive_int(depth_multiplier, "depth_multiplier")
    shared: Any = {"bias_attr": bias_attr, "param_attr": param_attr, "shared_biases": shared_bias}
    maps = img_conv_layer(
        input,
        filter_size,
        filters,
        f"{name}_depthwise_conv",
        channels,
        LinearActivation(),
        groups=channels,
        stride=stride,
        padding=padding,
        layer_type=layer_type,
        **shared,
    )
    return img_conv_layer(maps, 1, num_out_channels, f"{name}_pointwise_conv", act=act, **shared)


def per_convolution(count: int, what: str, given: Any) -> list[Any]:
    values = list(given) if isinstance(given, list | tuple) else [given] * count
    if len(values) != count:
        raise ConfigError(
            f"img_conv_group has {count} convolutions, but {what} lists {len(values)}"
        )
    return values


def img_conv_group(
    input: LayerOutput,
    conv_num_filter: Sequence[int],
    pool_size: int,
    num_channels: int | None = None,
    conv_padding: int | Sequence[PerAxis] = 1,
    conv_filter_size: int | Sequence[PerAxis] = 3,
    conv_act: BaseActivation | Sequence[BaseActivation | None] | None = None,
    conv_with_batchnorm: bool | Sequence[bool] = False,
    conv_batchnorm_drop_rate: float | Sequence[float] = 0,
    pool_stride: int = 1,
    pool_type: BasePoolingType | None = None,
    param_attr: ParamAttr | None = None,
) -> LayerOutput:
    """A VGG block: a convolution of stride 1 for each entry of `conv_num_filter`, then one pooling.

    Args:
        conv_*: one value for all convolutions, or a list with one for each.
        pool_*: for the pooling, by default the maximum with a stride of 1.
        num_channels: the input's channels; needed only if the input does not know them.
        conv_act: the activation; ReLU by default. With batch norm it comes after that.
        conv_batchnorm_drop_rate: dropout after the batch norm; without batch norm there is none.
        param_attr: for each of the convolutions.

    Example:
        img_conv_group(input=image, conv_num_filter=[64, 64], pool_size=2, pool_stride=2)
    """
    if not isinstance(conv_num_filter, list | tuple):
        raise ConfigError(f"conv_num_filter must be a list, not {conv_num_filter!r}")
    count = len(conv_num_filter)
    for filters, padding, filter_size, act, is_normalized, drop_rate in zip(
        conv_num_filter,
        per_convolution(count, "conv_padding", conv_padding),
        per_convolution(count, "conv_filter_size", conv_filter_size),
        per_convolution(count, "conv_act", conv_act),
        per_convolution(count, "conv_with_batchnorm", conv_with_batchnorm),
        per_convolution(count, "conv_batchnorm_drop_rate", conv_batchnorm_drop_rate),
        strict=True,
    ):
        input = img_conv_layer(
            input,
            filter_size,
            filters,
            num_channels=num_channels,
            act=LinearActivation() if is_normalized else act,
            padding=padding,
            param_attr=param_attr,
        )
        num_channels = None
        if drop_rate and not is_normalized:
            advice = "give that, or put a dropout_layer after the group"
            no_effect("conv_batchnorm_drop_rate", "without conv_with_batchnorm", advice)
        if is_normalized:
            dropout = ExtraAttr(drop_rate=drop_rate) if abs(drop_rate) >= MIN_DROP_RATE else None
            input = batch_norm_layer(input, act, layer_attr=dropout)
    return img_pool_layer(
        input, pool_size, num_channels=num_channels, pool_type=pool_type, stride=pool_stride
    )


def small_vgg(input_image: LayerOutput, num_channels: int, num_classes: int) -> LayerOutput:
    """A VGG network for images of about 32 x 32: ten convolutions with batch norm and dropout.

    Returns the probabilities of the classes.

    Args:
        input_image: the images.
        num_channels: their channels.
        num_classes: the width of the output.

    Example:
        scores = small_vgg(input_image=image, num_channels=3, num_classes=10)
    """
    maps = input_image
    blocks = {64: [0.3, 0], 128: [0.4, 0], 256: [0.4, 0.4, 0], 512: [0.4, 0.4, 0]}
    for filters, drop_rates in blocks.items():
        maps = img_conv_group(
            maps,
            [filters] * len(drop_rates),
            pool_size=2,
            pool_stride=2,
            num_channels=num_channels if maps is input_image else None,
            conv_with_batchnorm=True,
            conv_batchnorm_drop_rate=drop_rates,
        )
    features = dropout_layer(img_pool_layer(maps, pool_size=2, stride=2), 0.5)
    hidden = fc_layer(features, 512, LinearActivation(), layer_attr=ExtraAttr(drop_rate=0.5))
    return fc_layer(batch_norm_layer(hidden), num_classes, SoftmaxActivation())


def vgg_16_network(
    input_image: LayerOutput, num_channels: int, num_classes: int = 1000
) -> LayerOutput:
    """VGG-16 (Simonyan and Zisserman, 2015): thirteen convolutions and three fc layers.

    Returns the probabilities of the classes.

    Args:
        input_image: the images.
        num_channels: their channels.
        num_classes: the width of the output.

    Example:
        scores = vgg_16_network(input_image=image, num_channels=3)
    """
    top = input_image
    for block in [[64] * 2, [128] * 2, [256] * 3, [512] * 3, [512] * 3]:
        channels = num_channels if top is input_image else None
        top = img_conv_group(top, block, pool_size=2, pool_stride=2, num_channels=channels)
    for _ in range(2):
        top = fc_layer(top, 4096, ReluActivation(), layer_attr=ExtraAttr(drop_rate=0.5))
    return fc_layer(top, num_classes, SoftmaxActivation())
