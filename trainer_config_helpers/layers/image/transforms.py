"""Transforms without weights."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from paddle.config.fields import as_float, as_int, as_list, positive_int, set_fields
from paddle.config.inputs import Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name
from ..add_layer import add_layer
from .geometry import (
    MAX_IMAGE_SIZE,
    ImageShape,
    add_image_layer,
    declared_image,
    infer_channels,
    infer_image,
    input_channels,
    output_extent,
    require_output,
)

__all__ = [
    "bilinear_interp_layer",
    "block_expand_layer",
    "crop_layer",
    "maxout_layer",
    "pad_layer",
    "rotate_layer",
    "scale_sub_region_layer",
    "switch_order_layer",
]

BOX_AXES = ("channels", "rows", "columns")


def non_negative_ints(given: Any, what: str) -> list[int]:
    numbers = [as_int(number, what) for number in as_list(given)]
    if any(number < 0 for number in numbers):
        raise ConfigError(f"{what} must not be negative, but is {given!r}")
    return numbers


def maxout_layer(
    input: LayerOutput,
    groups: int,
    num_channels: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    *,
    size_x: int | None = None,
    size_y: int | None = None,
) -> LayerOutput:
    """Maxout (Goodfellow et al., 2013): the maximum over each group of consecutive channels.

    On a tie, the first gets the gradient. The next image layer needs `num_channels`.

    Args:
        groups: the number of channels in a group, which is 2 or more.
        num_channels: the input's channels; needed only if the input does not know them.
        size_x, size_y: have no effect; accepted for v1's configs.

    Example:
        halved = maxout_layer(input=maps, groups=2)
    """
    name = auto_name(name, "maxout_layer")
    if size_x or size_y:
        no_effect("size_x or size_y", f"on layer '{name}', which takes them from its input")
    with about(f"layer '{name}'"):
        given = MaxOut(input_channels(input, num_channels), groups)
    item = Input(input.name, maxout=given)
    return add_image_layer(name, "maxout", input, item, None, layer_attr=layer_attr)


@predefined
class MaxOut:
    """For `Input(maxout=...)`. The image's size is always derived."""

    def __init__(
        self, channels: int, groups: int, img_size_x: int = 0, img_size_y: int = 0
    ) -> None:
        self.channels, self.groups = channels, positive_int(groups, "groups")


@layer_type("maxout", "MaxOutLayer")
def declare_maxout(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "maxout", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.image_argument(0, "maxout", MaxOut), layer.config.inputs[0].maxout_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], given.channels)
    if given.groups == 1 or image.channels % given.groups:
        layer.fail(
            f"groups must be above 1 and divide its {image.channels} channels, "
            f"but is {given.groups}"
        )
    image.fill_config(conf.image_conf)
    conf.groups = given.groups
    ImageShape(image.channels // given.groups, image.extents).set_as_output(layer)
    return layer


def bilinear_interp_layer(
    input: LayerOutput,
    out_size_x: int | None = None,
    out_size_y: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Bilinear resizing, with the corners aligned.

    Along each axis, output pixel i of m reads the input at position i * (n - 1) / (m - 1) of n.

    Args:
        out_size_x, out_size_y: the new width and height. Both must be given.

    Example:
        enlarged = bilinear_interp_layer(input=maps, out_size_x=64, out_size_y=48)
    """
    name = auto_name(name, "bilinear_interp_layer")
    with about(f"layer '{name}'"):
        channels = infer_channels(input)
        item = Input(input.name, bilinear_interp=BilinearInterp(out_size_x, out_size_y, channels))
    return add_image_layer(name, "bilinear_interp", input, item, channels, layer_attr=layer_attr)


@predefined
class BilinearInterp:
    """For `Input(bilinear_interp=...)`. v1's 0.9 said `num_channels` for `channels`."""

    def __init__(
        self,
        out_size_x: int | None = None,
        out_size_y: int | None = None,
        channels: int | None = None,
        *,
        num_channels: int | None = None,
    ) -> None:
        self.extents = (
            positive_int(out_size_x, "out_size_x"),
            positive_int(out_size_y, "out_size_y"),
        )
        self.channels = channels or num_channels


@layer_type("bilinear_interp", "BilinearInterpLayer")
def declare_bilinear_interp(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "bilinear_interp", inputs, **fields)
    layer.require_inputs(1)
    given = layer.image_argument(0, "bilinear_interp", BilinearInterp)
    conf = layer.config.inputs[0].bilinear_interp_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], given.channels)
    ImageShape(image.channels, given.extents).set_as_output(layer)
    image.fill_config(conf.image_conf)
    conf.out_size_x, conf.out_size_y = given.extents
    return layer


def block_expand_layer(
    input: LayerOutput,
    block_x: int = 0,
    block_y: int = 0,
    stride_x: int = 0,
    stride_y: int = 0,
    padding_x: int = 0,
    padding_y: int = 0,
    num_channels: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Im2col: turns each image into a sequence of patches, from left to right and then down.

    A patch is [channel][y][x]. An input side of n gives ceil((n + 2 * padding - block) / stride) +
    1 patches, with zeros outside the image.

    Args:
        block_x, block_y: the size of a patch. They must be given.
        stride_x, stride_y: the distance between patches. They must be given.
        padding_x, padding_y: the zeros added on both sides.
        num_channels: the input's channels; needed only if the input does not know them.

    Example:
        columns = block_expand_layer(input=maps, block_x=1, block_y=8, stride_x=1, stride_y=1)
    """
    name = auto_name(name, "block_expand_layer")
    with about(f"layer '{name}'"):
        channels = input_channels(input, num_channels)
        blocks = BlockExpand(channels, padding_x, padding_y, stride_x, stride_y, block_x, block_y)
    item = Input(input.name, block_expand=blocks)
    return add_image_layer(name, "blockexpand", input, item, None, layer_attr=layer_attr)


@predefined
class BlockExpand:
    """For `Input(block_expand=...)`. The trainer derives the image's and the output's size."""

    def __init__(
        self,
        channels: int,
        padding_x: int = 0,
        padding_y: int = 0,
        stride_x: int = 0,
        stride_y: int = 0,
        block_x: int = 0,
        block_y: int = 0,
        img_size_x: int = 0,
        img_size_y: int = 0,
        output_x: int = 0,
        output_y: int = 0,
    ) -> None:
        self.channels = channels
        self.block = positive_int(block_x, "block_x"), positive_int(block_y, "block_y")
        self.stride = positive_int(stride_x, "stride_x"), positive_int(stride_y, "stride_y")
        self.padding = non_negative_ints((padding_x, padding_y), "padding")


@layer_type("blockexpand", "BlockExpandLayer")
def declare_blockexpand(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "blockexpand", inputs, **fields)
    layer.require_inputs(1)
    given = layer.image_argument(0, "block_expand", BlockExpand)
    conf = layer.config.inputs[0].block_expand_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], given.channels)
        axes = list(zip(image.extents, given.block, given.stride, given.padding, strict=True))
        patches = [output_extent(*axis, ceil_mode=True) for axis in axes]
        require_output(layer.input_layers[0], image, patches, "the block is too large")
        if image.channels * math.prod([*patches, *given.block]) > MAX_IMAGE_SIZE:
            raise ConfigError(f"the patches of one image have more than {MAX_IMAGE_SIZE} numbers")
        conf.channels = image.channels
        for axis, (_, block, stride, padding) in zip("xy", axes, strict=True):
            sizes = {
                "block": block,
                "stride": stride,
                "padding": padding,
                "img_size": 0,
                "output": 0,
            }
            set_fields(conf, **{f"{field}_{axis}": size for field, size in sizes.items()})
    layer.set_size(image.channels * math.prod(given.block))
    return layer


def pad_layer(
    input: LayerOutput,
    pad_c: Sequence[int] | None = None,
    pad_h: Sequence[int] | None = None,
    pad_w: Sequence[int] | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Pads the image with zeros.

    Args:
        pad_c, pad_h, pad_w: how many channels, rows and columns to add, each as [before, after].

    Example:
        shortcut = pad_layer(input=maps, pad_c=[8, 8])
    """
    name = auto_name(name, "pad")
    with about(f"layer '{name}'"):
        given = Pad(infer_channels(input), pad_c, pad_h, pad_w)
    channels = given.channels + sum(given.padding_by_axis["pad_c"])
    item = Input(input.name, pad=given)
    return add_image_layer(name, "pad", input, item, channels, layer_attr=layer_attr)


@predefined
class Pad:
    """For `Input(pad=...)`. Each of `pad_c`, `pad_h` and `pad_w` is [before, after]."""

    def __init__(
        self,
        channels: int,
        pad_c: Sequence[int] | None,
        pad_h: Sequence[int] | None,
        pad_w: Sequence[int] | None,
    ) -> None:
        self.channels = channels
        self.padding_by_axis = {}
        for what, pair in {"pad_c": pad_c, "pad_h": pad_h, "pad_w": pad_w}.items():
            self.padding_by_axis[what] = [0, 0] if pair is None else non_negative_ints(pair, what)
            if len(self.padding_by_axis[what]) != 2:
                raise ConfigError(f"{what} must be [before, after], not {pair!r}")


@layer_type("pad", "PadLayer")
def declare_pad(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "pad", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.image_argument(0, "pad", Pad), layer.config.inputs[0].pad_conf
    with about(f"layer '{name}'"):
        image = infer_image(layer.input_layers[0], given.channels)
        set_fields(conf, **given.padding_by_axis)
    image.fill_config(conf.image_conf)
    width, height = image.extents
    extents = width + sum(conf.pad_w), height + sum(conf.pad_h)
    ImageShape(image.channels + sum(conf.pad_c), extents).set_as_output(layer)
    return layer


def crop_layer(
    input: Layers,
    offset: Sequence[int],
    axis: int = 2,
    shape: Sequence[int] | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Crops a box from the image. The next image layer needs `num_channels`.

    Args:
        input: the image, and perhaps a second one that has the shape of the box.
        offset: where the box starts on each axis from `axis` on, or one number for them all.
        axis: 1 is the channel, 2 the row and 3 the column. Earlier axes are kept whole.
        shape: [batch, channels, height, width] of the box, if there is no second input. The batch
            is ignored.

    Example:
        centre = crop_layer(input=[enlarged, skip], offset=[4])
    """
    name, parents = auto_name(name, "crop_layer"), as_layers(input)
    return add_layer(
        name, "crop", parents, axis=axis, offset=offset, shape=shape, layer_attr=layer_attr
    )


@layer_type("crop", "CropLayer")
def declare_crop(
    name: str,
    inputs: Inputs,
    axis: int,
    offset: Sequence[int],
    shape: Sequence[int] | None,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "crop", inputs, axis=axis, **fields)
    layer.require_inputs(1, 2)
    with about(f"layer '{name}'"):
        sides = as_list(shape or [])
        # The first is the batch, which people also write as -1 or None.
        sides[:1] = [max(batch or 0, 0) for batch in sides[:1]]
        set_fields(
            layer.config,
            offset=non_negative_ints(offset, "offset"),
            shape=non_negative_ints(sides, "shape"),
        )
        image, target = declared_image(layer.input_layers[0]), crop_target(layer)
        check_crop(image, target, layer.config.axis, layer.config.offset)
    image.fill_config(layer.config.inputs[0].image_conf)
    target.set_as_output(layer)
    return layer


def crop_target(layer: LayerBuilder) -> ImageShape:
    if len(layer.input_layers) == 2:
        target = declared_image(layer.input_layers[1])
        if layer.config.shape and layer.config.shape[1:] != list(target.dims):
            no_effect("shape", f"on layer '{layer.name}', which takes that of its second input")
        return target
    if len(layer.config.shape) != 4:
        raise ConfigError("it needs a second input, or a shape of [batch, channels, height, width]")
    channels, height, width = (
        positive_int(side, "each side of shape") for side in layer.config.shape[1:]
    )
    return ImageShape(channels, (width, height))


def check_crop(image: ImageShape, target: ImageShape, axis: int, offsets: Sequence[int]) -> None:
    if axis not in range(4):
        raise ConfigError(f"axis must be from 0 to 3, not {axis}")
    if len(offsets) not in (1, 4 - axis):
        raise ConfigError(
            f"offset must be one number, or one for each axis from {axis} to 3, not {list(offsets)}"
        )
    starts = [0] * axis + list(offsets) * ((4 - axis) // len(offsets))
    if starts[0]:
        raise ConfigError("it cannot crop axis 0, which is the batch")
    for index, what in enumerate(BOX_AXES):
        start, have, want = starts[index + 1], image.dims[index], target.dims[index]
        if index + 1 < axis and want != have:
            raise ConfigError(
                f"axis={axis} keeps all {have} {what}, but its result is to be {target}"
            )
        if start + want > have:
            raise ConfigError(f"it takes {want} {what} from offset {start}, but there are {have}")


def rotate_layer(
    input: LayerOutput,
    height: int,
    width: int,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Rotates each channel 90 degrees clockwise: out[j][i] = x[height - 1 - i][j].

    As in v1, later image layers still read the planes as `height` rows of `width`.

    Args:
        height, width: of the input's planes.

    Example:
        turned = rotate_layer(input=image, height=28, width=28)
    """
    name, parents = auto_name(name, "rotate_layer"), as_layers([input])
    return add_layer(name, "rotate", parents, height=height, width=width, layer_attr=layer_attr)


@layer_type("rotate", "RotateLayer")
def declare_rotate(
    name: str, inputs: Inputs, height: int, width: int, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "rotate", inputs, **fields)
    layer.require_inputs(1)
    with about(f"layer '{name}'"):
        height, width = positive_int(height, "height"), positive_int(width, "width")
    channels, rest = divmod(layer.input_layers[0].size, height * width)
    if rest:
        layer.fail(
            f"its input '{layer.input_layers[0].name}' has size {layer.input_layers[0].size}, "
            f"which is not a whole number of planes of {height} x {width}"
        )
    ImageShape(channels, (width, height)).set_as_output(
        layer
    )  # Not swapped: saved models rely on it.
    return layer


def switch_order_layer(
    input: LayerOutput,
    name: str | None = None,
    reshape_axis: int | None = None,
    act: BaseActivation | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Transposes NCHW to NHWC, that is to [image][y][x][channel], and applies act.

    Args:
        reshape_axis: 1 gives a row for each image, 2 for each y, and 3 for each pixel. It must be
            given.
        act: the activation; none by default.

    Example:
        per_pixel = switch_order_layer(input=logits, reshape_axis=3, act=SoftmaxActivation())
    """
    name, parents = auto_name(name, "switch_order"), as_layers([input])
    if reshape_axis not in (1, 2, 3):
        raise ConfigError(f"layer '{name}': reshape_axis must be 1, 2 or 3, not {reshape_axis!r}")
    axes, split = [0, 1, 2, 3], as_int(reshape_axis, "reshape_axis")
    return add_layer(
        name,
        "switch_order",
        parents,
        reshape={"height": axes[:split], "width": axes[split:]},
        act=act or LinearActivation(),
        layer_attr=layer_attr,
    )


@layer_type("switch_order", "SwitchOrderLayer")
def declare_switch_order(
    name: str, inputs: Inputs, reshape: Mapping[str, Sequence[int]], **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "switch_order", inputs, **fields)
    layer.require_inputs(1)
    rows, columns = (as_list(reshape.get(side, [])) for side in ("height", "width"))
    if not rows or not columns or rows + columns != [0, 1, 2, 3]:
        layer.fail(f"reshape must split the axes 0 to 3 into 'height' and 'width', not {reshape!r}")
    with about(f"layer '{name}'"):
        channels, height, width = declared_image(layer.input_layers[0]).dims
    set_fields(layer.config.reshape_conf, height_axis=rows, width_axis=columns)
    layer.set_size(math.prod([height, width, channels][len(rows) - 1 :]))
    return layer


def scale_sub_region_layer(
    input: LayerOutput, indices: LayerOutput, value: float, name: str | None = None
) -> LayerOutput:
    """Multiplies a box of each image by a constant.

    Args:
        indices: six numbers for each image: the box's first and last channel, first and last row,
            and first and last column, counted from 1.
        value: the constant.

    Example:
        masked = scale_sub_region_layer(input=maps, indices=data_layer("box", 6), value=0.0)
    """
    name, parents = auto_name(name, "scale_sub_region"), as_layers([input, indices])
    layer = add_layer(name, "scale_sub_region", parents, value=value)
    layer.num_filters = input.num_filters
    return layer


@layer_type("scale_sub_region", "ScaleSubRegionLayer")
def declare_scale_sub_region(
    name: str, inputs: Inputs, value: float, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "scale_sub_region", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(1, 2 * len(BOX_AXES))
    conf = layer.config.inputs[0].scale_sub_region_conf
    with about(f"layer '{name}'"):
        image = declared_image(layer.input_layers[0])
        conf.value = as_float(value, "value")
    image.fill_config(conf.image_conf)
    image.set_as_output(layer)
    return layer
