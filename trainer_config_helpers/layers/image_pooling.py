"""Pooling over each channel of an image."""

from paddle.config.inputs import Input
from paddle.config.layers.image_pooling import Pool, Pool3d, SpatialPyramidPool
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError, about

from ..attrs import ExtraAttr
from ..image_base import PerAxis, add_image_layer, axes_of, channels_of
from ..layer_base import LayerOutput, named
from ..poolings import (
    AvgPooling,
    BasePoolingType,
    CudnnAvgInclPadPooling,
    CudnnAvgPooling,
    CudnnMaxPooling,
    MaxPooling,
    MaxWithMaskPooling,
)

__all__ = ["img_pool3d_layer", "img_pool_layer", "spp_layer"]

PLAIN = (MaxPooling, AvgPooling)
FOR_IMAGES = (*PLAIN, MaxWithMaskPooling, CudnnMaxPooling, CudnnAvgPooling, CudnnAvgInclPadPooling)


def type_field(pool_type: BasePoolingType | None, allowed: tuple[type, ...]) -> str:
    pool_type = pool_type or MaxPooling()
    if type(pool_type) not in allowed:
        choices = ", ".join(f"{kind.__name__}()" for kind in allowed)
        raise ConfigError(f"pool_type must be one of {choices}, not a {type(pool_type).__name__}")
    if isinstance(pool_type, MaxPooling) and pool_type.output_max_index:
        no_effect("output_max_index", "on an image", "use MaxWithMaskPooling(), or remove it")
    if isinstance(pool_type, AvgPooling) and pool_type.strategy != AvgPooling.STRATEGY_AVG:
        no_effect("strategy", "on an image", "scale the average with slope_intercept_layer")
    plain = {"max": "max-projection", "average": "avg-projection"}
    return plain.get(pool_type.name, pool_type.name)


def img_pool_layer(
    input: LayerOutput,
    pool_size: int,
    name: str | None = None,
    num_channels: int | None = None,
    pool_type: BasePoolingType | None = None,
    stride: int = 1,
    padding: int = 0,
    layer_attr: ExtraAttr | None = None,
    pool_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    ceil_mode: bool = True,
    exclude_mode: bool | None = None,
    *,
    img_width: int | None = None,
) -> LayerOutput:
    """The maximum or the mean of each window, over those of its cells that lie in the image.

    An extent of n becomes ceil((n + 2 * padding - pool_size) / stride) + 1. Every cell that equals
    its window's maximum gets the whole gradient.

    Args:
        pool_size, stride, padding: for x, and for y unless the one with `_y` is given. Note that
            the stride is 1 by default.
        num_channels: by default those of the input.
        pool_type: `MaxPooling` by default, or `AvgPooling`.
        ceil_mode: False rounds the extent down.
        exclude_mode: False divides the mean by the whole window, wherever it lies.
        img_width: the input's width, as release 0.9 gave it.

    Example:
        halved = img_pool_layer(input=maps, pool_size=2, stride=2)
    """
    name = named(name, "pool")
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
        window = Pool(
            type_field(pool_type, FOR_IMAGES),
            channels,
            pool_size,
            pool_size_y,
            stride=stride,
            stride_y=stride_y,
            padding=padding,
            padding_y=padding_y,
            img_width=img_width,
        )
    return add_image_layer(
        name,
        "pool",
        input,
        Input(input.name, pool=window),
        channels,
        ceil_mode=ceil_mode,
        exclude_mode=exclude_mode,
        layer_attr=layer_attr,
    )


def img_pool3d_layer(
    input: LayerOutput,
    pool_size: PerAxis,
    name: str | None = None,
    num_channels: int | None = None,
    pool_type: BasePoolingType | None = None,
    stride: PerAxis = 1,
    padding: PerAxis = 0,
    layer_attr: ExtraAttr | None = None,
    pool_size_y: int | None = None,
    stride_y: int | None = None,
    padding_y: int | None = None,
    pool_size_z: int | None = None,
    stride_z: int | None = None,
    padding_z: int | None = None,
    ceil_mode: bool = True,
) -> LayerOutput:
    """`img_pool_layer` over volumes. Only the first of equal maxima gets the gradient.

    Args:
        input: it must have a depth, a height and a width.
        pool_size, stride, padding: an (x, y, z) triple, or a number for each axis that has no
            argument of its own.

    Example:
        halved = img_pool3d_layer(input=features, pool_size=(2, 2, 1), stride=(2, 2, 1))
    """
    name = named(name, "pool3d")
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
        window = Pool3d(
            type_field(pool_type, PLAIN),
            channels,
            *axes_of("pool_size", pool_size, pool_size_y, pool_size_z),
            *[None, *axes_of("stride", stride, stride_y, stride_z)],
            *axes_of("padding", padding, padding_y, padding_z),
        )
    item = Input(input.name, pool=window)
    return add_image_layer(
        name, "pool3d", input, item, channels, ceil_mode=ceil_mode, layer_attr=layer_attr
    )


def spp_layer(
    input: LayerOutput,
    name: str | None = None,
    num_channels: int | None = None,
    pool_type: BasePoolingType | None = None,
    pyramid_height: int = 0,
    layer_attr: ExtraAttr | None = None,
    *,
    img_width: int | None = None,
) -> LayerOutput:
    """Spatial pyramid pooling: each channel pooled into 1 x 1 bins, then 2 x 2, 4 x 4 and so on.

    The output is laid out [level][channel][y][x].

    Args:
        num_channels: by default those of the input.
        pool_type: `MaxPooling` by default, or `AvgPooling`.
        pyramid_height: how many levels. It must be given.
        img_width: the input's width, as release 0.9 gave it.

    Example:
        bins = spp_layer(input=maps, pyramid_height=3)
    """
    name = named(name, "spp")
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
        field = type_field(pool_type, PLAIN)
        item = Input(input.name, spp=SpatialPyramidPool(field, pyramid_height, channels, img_width))
    return add_image_layer(name, "spp", input, item, channels, layer_attr=layer_attr)
