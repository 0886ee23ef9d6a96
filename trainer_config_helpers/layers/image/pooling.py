"""Max, average and spatial pyramid pooling, and max unpooling."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive_int, set_fields
from paddle.config.inputs import Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect, note_problem
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ...poolings import (
    AvgPooling,
    BasePoolingType,
    CudnnAvgInclPadPooling,
    CudnnAvgPooling,
    CudnnMaxPooling,
    MaxPooling,
    MaxWithMaskPooling,
)
from ..add_layer import add_layer
from .geometry import (
    ImageShape,
    PerAxis,
    add_image_layer,
    checked_axes,
    declared_image,
    infer_image,
    input_channels,
    output_extent,
    output_fields,
    per_axis,
    require_output,
    split_axes,
)

__all__ = ["img_pool3d_layer", "img_pool_layer", "spp_layer", "upsample_layer"]

PLAIN = (MaxPooling, AvgPooling)
FOR_IMAGES = (*PLAIN, MaxWithMaskPooling, CudnnMaxPooling, CudnnAvgPooling, CudnnAvgInclPadPooling)
PLAIN_TYPES = ("max-projection", "avg-projection")
IMAGE_TYPES = (
    *PLAIN_TYPES,
    "max-pool-with-mask",
    "cudnn-max-pool",
    "cudnn-avg-pool",
    "cudnn-avg-incl-pad-pool",
)
MAX_PYRAMID_HEIGHT = 12  # It has 5.6 million bins for each channel.


def pool_type_name(pool_type: BasePoolingType | None, allowed: tuple[type, ...]) -> str:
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


def one_of(types: Sequence[str], pool_type: str) -> str:
    if pool_type not in types:
        raise ConfigError(f"pool_type must be one of {', '.join(types)}, not {pool_type!r}")
    return pool_type


class PoolingWindow:
    """The shape of a pooling. Each sequence has an entry for x, y and perhaps z."""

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
        self.size = checked_axes("pool_size", size, 1)
        self.stride = checked_axes("stride", stride, 1)
        self.padding = checked_axes("padding", padding, 0)

    def apply(self, layer: LayerBuilder, image: ImageShape, ceil_mode: bool) -> None:
        output = tuple(
            output_extent(n, k, s, p, ceil_mode)
            for n, k, s, p in zip(image.extents, self.size, self.stride, self.padding, strict=True)
        )
        require_output(layer.input_layers[0], image, output, "the window is too large")
        conf = layer.config.inputs[0].pool_conf
        image.fill_config(conf)
        set_fields(
            conf,
            pool_type=self.pool_type,
            **dict(zip(("size_x", "size_y", "size_z"), self.size, strict=False)),
            **per_axis("stride", self.stride),
            **per_axis("padding", self.padding),
            **output_fields(output),
        )
        ImageShape(image.channels, output).set_as_output(layer)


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
    start: int | None = None,
) -> LayerOutput:
    """2-D max or average pooling. Padding does not count as part of a window.

    An input side of n gives an output side of ceil((n + 2 * padding - pool_size) / stride) + 1.
    Every pixel that equals its window's maximum gets the whole gradient.

    Args:
        pool_size, stride, padding: for both axes. Note that the stride is 1 by default.
        num_channels: the input's channels; needed only if the input does not know them.
        pool_type: `MaxPooling` by default, or `AvgPooling`.
        pool_size_y, stride_y, padding_y: the value for y, if it differs.
        ceil_mode: False rounds the output side down.
        exclude_mode: False makes an average divide by the size of the whole window, padding
            included.
        img_width: the input's width, as v1's 0.9 gave it.
        start: from v1's 0.8. It must be 0 or None.

    Example:
        halved = img_pool_layer(input=maps, pool_size=2, stride=2)
    """
    name = auto_name(name, "pool")
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
        window = Pool(
            pool_type_name(pool_type, FOR_IMAGES),
            channels,
            pool_size,
            pool_size_y,
            start,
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


@predefined
class Pool(PoolingWindow):
    """For `Input(pool=...)`. `img_width` is the input's width, as v1's 0.9 gave it.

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


@layer_type("pool", "PoolLayer")
def declare_pool(
    name: str,
    inputs: Inputs,
    ceil_mode: bool = True,
    exclude_mode: bool | None = None,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "pool", inputs, **fields)
    layer.require_inputs(1)
    window = layer.image_argument(0, "pool", Pool)
    if exclude_mode is not None and window.pool_type != "avg-projection":
        no_effect("exclude_mode", f"on layer '{name}'", "use AvgPooling(), or remove it")
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], window.channels, window.img_width)
        window.apply(layer, image, ceil_mode)
        set_fields(layer.config.inputs[0].pool_conf, exclude_mode=exclude_mode)
    return layer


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
    """3-D max or average pooling. Only the first of equal maxima gets the gradient.

    Args:
        input: it must have a depth, a height and a width.
        pool_size, stride, padding: a number or an (x, y, z) triple.
        num_channels, pool_type, ceil_mode: as for `img_pool_layer`.
        *_y, *_z: the value for y or z, if it differs from the number given for x.

    Example:
        halved = img_pool3d_layer(input=features, pool_size=(2, 2, 1), stride=(2, 2, 1))
    """
    name = auto_name(name, "pool3d")
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
        window = Pool3d(
            pool_type_name(pool_type, PLAIN),
            channels,
            *split_axes("pool_size", pool_size, pool_size_y, pool_size_z),
            *[None, *split_axes("stride", stride, stride_y, stride_z)],
            *split_axes("padding", padding, padding_y, padding_z),
        )
    item = Input(input.name, pool=window)
    return add_image_layer(
        name, "pool3d", input, item, channels, ceil_mode=ceil_mode, layer_attr=layer_attr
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


@layer_type("pool3d", "Pool3DLayer")
def declare_pool3d(
    name: str, inputs: Inputs, ceil_mode: bool = True, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "pool3d", inputs, **fields)
    layer.require_inputs(1)
    window = layer.image_argument(0, "pool", Pool3d)
    with about(f"layer '{name}'"):
        volume = declared_image(layer.input_layers[0], window.channels, has_depth=True)
        window.apply(layer, volume, ceil_mode)
    return layer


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
    """Spatial pyramid pooling (He et al., 2014): 1 x 1 bins, then 2 x 2, 4 x 4 and so on.

    The output is laid out [level][channel][y][x].

    Args:
        num_channels: the input's channels; needed only if the input does not know them.
        pool_type: `MaxPooling` by default, or `AvgPooling`.
        pyramid_height: how many levels. It must be given.
        img_width: the input's width, as v1's 0.9 gave it.

    Example:
        bins = spp_layer(input=maps, pyramid_height=3)
    """
    name = auto_name(name, "spp")
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
        field = pool_type_name(pool_type, PLAIN)
        item = Input(input.name, spp=SpatialPyramidPool(field, pyramid_height, channels, img_width))
    return add_image_layer(name, "spp", input, item, channels, layer_attr=layer_attr)


@predefined
class SpatialPyramidPool:
    """For `Input(spp=...)`. `img_width` is the input's width, as v1's 0.9 gave it."""

    def __init__(
        self, pool_type: str, pyramid_height: int, channels: int, img_width: int | None = None
    ) -> None:
        self.pool_type = one_of(PLAIN_TYPES, pool_type)
        self.levels = positive_int(pyramid_height, "pyramid_height")
        if self.levels > MAX_PYRAMID_HEIGHT:
            raise ConfigError(f"pyramid_height is at most {MAX_PYRAMID_HEIGHT}, not {self.levels}")
        self.channels, self.img_width = channels, img_width


@layer_type("spp", "SpatialPyramidPoolLayer")
def declare_spp(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "spp", inputs, **fields)
    layer.require_inputs(1)
    pyramid = layer.image_argument(0, "spp", SpatialPyramidPool)
    conf = layer.config.inputs[0].spp_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], pyramid.channels, pyramid.img_width)
    image.fill_config(conf.image_conf)
    set_fields(conf, pool_type=pyramid.pool_type, pyramid_height=pyramid.levels)
    ImageShape(image.channels, ((4**pyramid.levels - 1) // 3, 1)).set_as_output(layer)
    return layer


def upsample_layer(
    input: Sequence[LayerOutput],
    name: str | None = None,
    scale: int | None = None,
    scale_y: int | None = None,
    upsample_size: int | None = None,
    upsample_size_y: int | None = None,
    pad_out_x: bool = False,
    pad_out_y: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Max unpooling: puts each pixel where a max pooling found its maximum, and 0 elsewhere.

    The output should have the height and width of the pooling's input. If overlapping windows
    found the same pixel, the last of them wins.

    Args:
        input: the images, and an `img_pool_layer` of the same shape with `MaxWithMaskPooling`.
        scale: an input side of n gives an output side of n * scale.
        upsample_size: the output's side, in place of `scale`.
        scale_y, upsample_size_y: the value for y, if it differs.
        pad_out_x, pad_out_y: True takes 1 off the scaled side, for a pooling of an odd side.

    Example:
        enlarged = upsample_layer(input=[maps, pooled], scale=2)
    """
    name = auto_name(name, "upsample")
    layer = add_layer(
        name,
        "upsample",
        as_layers(input),
        layer_attr=layer_attr,
        scale=(scale, scale_y),
        sides=(upsample_size, upsample_size_y),
        pad_out=(pad_out_x, pad_out_y),
    )
    layer.num_filters = layer.size // (layer.height * layer.width)
    return layer


@layer_type("upsample")
def declare_upsample(
    name: str,
    inputs: Inputs,
    scale: Sequence[int | None] = (2, 2),
    sides: Sequence[int | None] = (None, None),
    pad_out: Sequence[bool] = (False, False),
    **fields: Any,
) -> LayerBuilder:
    """Each sequence has an entry for x and one for y."""
    layer = LayerBuilder(name, "upsample", inputs, **fields)
    layer.require_inputs(2)
    pooling, conf = layer.input_layers[1], layer.config.inputs[0].upsample_conf
    if pooling.type != "pool" or "max" not in pooling.inputs[0].pool_conf.pool_type:
        layer.fail(f"its second input '{pooling.name}' must be an img_pool_layer of the maximum")
    layer.require_equal_sizes()
    window = pooling.inputs[0].pool_conf
    image = ImageShape(window.channels, (window.output_x, window.output_y))
    image.fill_config(conf.image_conf)
    with about(f"layer '{name}'"):
        if sides[0] is not None:
            if any(scale) or any(pad_out):
                no_effect("scale or pad_out", f"on layer '{name}', which has an upsample_size")
            extents = checked_axes("upsample_size", sides, 1)
            set_fields(conf, **per_axis("upsample_size", extents))
        elif scale[0] is not None and sides[1] is None:
            factors = checked_axes("scale", scale, 1)
            scaled = zip(image.extents, factors, pad_out, strict=True)
            extents = [side * factor - bool(pad) for side, factor, pad in scaled]
            set_fields(conf, **per_axis("scale", factors))
            set_fields(conf, pad_out_x=bool(pad_out[0]), pad_out_y=bool(pad_out[1]))
        else:
            raise ConfigError("it needs either a scale or an upsample_size")
    if extents[0] != window.img_size:
        note_problem(
            f"layer '{name}' is {extents[0]} wide, but '{pooling.name}' pools a width of "
            f"{window.img_size}, so its pixels land in other places; give "
            f"upsample_size={window.img_size}, upsample_size_y={window.img_size_y}"
        )
    ImageShape(image.channels, tuple(extents)).set_as_output(layer)
    return layer
