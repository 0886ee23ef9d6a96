"""Pooling over images and volumes, and spatial pyramids."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive, set_fields
from paddle.config.geometry import (
    ImageShape,
    along_axes,
    declared_image,
    image_in,
    output_fields,
    per_axis,
    require_output,
    window_count,
)
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

PLAIN_TYPES = ("max-projection", "avg-projection")
IMAGE_TYPES = (
    *PLAIN_TYPES,
    "max-pool-with-mask",
    "cudnn-max-pool",
    "cudnn-avg-pool",
    "cudnn-avg-incl-pad-pool",
)
TALLEST_PYRAMID = 12  # It has 5.6 million bins for each channel.


def one_of(types: Sequence[str], pool_type: str) -> str:
    if pool_type not in types:
        raise ConfigError(f"pool_type must be one of {', '.join(types)}, not {pool_type!r}")
    return pool_type


class PoolingWindow:
    """Each sequence has an entry for x, y and perhaps z."""

    def __init__(
        self,
        pool_type: str,
        channels: int,
        size: Sequence[int | None],
        stride: Sequence[int | None],
        padding: Sequence[int | None],
        start: int | None,
        img_width: int | None = None,
    ) -> None:
        if start:
            raise ConfigError("a pool's start is not supported; use padding")
        self.pool_type, self.channels, self.img_width = pool_type, channels, img_width
        self.size = along_axes("pool_size", size, 1)
        self.stride = along_axes("stride", stride, 1)
        self.padding = along_axes("padding", padding, 0)

    def apply(self, layer: LayerDraft, image: ImageShape, rounds_up: bool) -> None:
        output = tuple(
            window_count(n, k, s, p, rounds_up)
            for n, k, s, p in zip(image.extents, self.size, self.stride, self.padding, strict=True)
        )
        require_output(layer.sources[0], image, output, "the window is too large")
        conf = layer.config.inputs[0].pool_conf
        image.describe(conf)
        set_fields(
            conf,
            pool_type=self.pool_type,
            **dict(zip(("size_x", "size_y", "size_z"), self.size, strict=False)),
            **per_axis("stride", self.stride),
            **per_axis("padding", self.padding),
            **output_fields(output),
        )
        ImageShape(image.channels, output).give_to(layer)


@predefined
class Pool(PoolingWindow):
    """For `Input(pool=...)`. `img_width` is the input's width, as release 0.9 gave it.

    Example:
        Layer("small", "pool", inputs=Input("maps", pool=Pool("max-projection", 8, 2, stride=2)))
    """

    def __init__(
        self,
        pool_type: str,
        channels: int,
        size_x: int,
        size_y: int | None = None,
        start: int | None = None,
        stride: int | None = None,
        stride_y: int | None = None,
        padding: int | None = None,
        padding_y: int | None = None,
        *,
        img_width: int | None = None,
    ) -> None:
        super().__init__(
            one_of(IMAGE_TYPES, pool_type),
            channels,
            (size_x, size_y),
            (stride, stride_y),
            (padding, padding_y),
            start,
            img_width,
        )


@predefined
class Pool3d(PoolingWindow):
    """As `Pool`, for the type pool3d."""

    def __init__(
        self,
        pool_type: str,
        channels: int,
        size_x: int,
        size_y: int | None = None,
        size_z: int | None = None,
        start: int | None = None,
        stride: int | None = None,
        stride_y: int | None = None,
        stride_z: int | None = None,
        padding: int | None = None,
        padding_y: int | None = None,
        padding_z: int | None = None,
    ) -> None:
        super().__init__(
            one_of(PLAIN_TYPES, pool_type),
            channels,
            (size_x, size_y, size_z),
            (stride, stride_y, stride_z),
            (padding, padding_y, padding_z),
            start,
        )


@predefined
class SpatialPyramidPool:
    """For `Input(spp=...)`. `img_width` is the input's width, as release 0.9 gave it."""

    def __init__(
        self, pool_type: str, pyramid_height: int, channels: int, img_width: int | None = None
    ) -> None:
        self.pool_type = one_of(PLAIN_TYPES, pool_type)
        self.levels = positive(pyramid_height, "pyramid_height")
        if self.levels > TALLEST_PYRAMID:
            raise ConfigError(f"pyramid_height is at most {TALLEST_PYRAMID}, not {self.levels}")
        self.channels, self.img_width = channels, img_width


@layer_type("pool", "PoolLayer")
def pool(
    name: str,
    inputs: Inputs,
    ceil_mode: bool = True,
    exclude_mode: bool | None = None,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "pool", inputs, **fields)
    layer.require_inputs(1)
    window = layer.shape_of(0, "pool", Pool)
    if exclude_mode is not None and window.pool_type != "avg-projection":
        no_effect("exclude_mode", f"on layer '{name}'", "use AvgPooling(), or remove it")
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], window.channels, window.img_width)
        window.apply(layer, image, ceil_mode)
        set_fields(layer.config.inputs[0].pool_conf, exclude_mode=exclude_mode)
    return layer


@layer_type("pool3d", "Pool3DLayer")
def pool3d(name: str, inputs: Inputs, ceil_mode: bool = True, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "pool3d", inputs, **fields)
    layer.require_inputs(1)
    window = layer.shape_of(0, "pool", Pool3d)
    with about(f"layer '{name}'"):
        volume = declared_image(layer.sources[0], window.channels, has_depth=True)
        window.apply(layer, volume, ceil_mode)
    return layer


@layer_type("spp", "SpatialPyramidPoolLayer")
def spp(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "spp", inputs, **fields)
    layer.require_inputs(1)
    pyramid = layer.shape_of(0, "spp", SpatialPyramidPool)
    conf = layer.config.inputs[0].spp_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], pyramid.channels, pyramid.img_width)
    image.describe(conf.image_conf)
    set_fields(conf, pool_type=pyramid.pool_type, pyramid_height=pyramid.levels)
    ImageShape(image.channels, ((4**pyramid.levels - 1) // 3, 1)).give_to(layer)
    return layer
