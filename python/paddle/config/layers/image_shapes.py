"""Layers without weights that pad, cut, turn, resize or rearrange an image."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from paddle.config.fields import as_list, positive, real, set_fields, whole
from paddle.config.geometry import (
    LARGEST_IMAGE,
    ImageShape,
    declared_image,
    image_in,
    require_output,
    window_count,
)
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.state import predefined
from paddle.errors import ConfigError, about

BOX_AXES = ("channels", "rows", "columns")


def counts(given: Any, what: str) -> list[int]:
    numbers = [whole(number, what) for number in as_list(given)]
    if any(number < 0 for number in numbers):
        raise ConfigError(f"{what} must not be negative, but is {given!r}")
    return numbers


@predefined
class MaxOut:
    """For `Input(maxout=...)`. The image's size is always derived."""

    def __init__(
        self, channels: int, groups: int, img_size_x: int = 0, img_size_y: int = 0
    ) -> None:
        self.channels, self.groups = channels, positive(groups, "groups")


@layer_type("maxout", "MaxOutLayer")
def maxout(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "maxout", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.shape_of(0, "maxout", MaxOut), layer.config.inputs[0].maxout_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], given.channels)
    if given.groups == 1 or image.channels % given.groups:
        layer.fail(
            f"groups must be above 1 and divide its {image.channels} channels, "
            f"but is {given.groups}"
        )
    image.describe(conf.image_conf)
    conf.groups = given.groups
    ImageShape(image.channels // given.groups, image.extents).give_to(layer)
    return layer


@predefined
class BilinearInterp:
    """For `Input(bilinear_interp=...)`. Release 0.9 said `num_channels` for `channels`."""

    def __init__(
        self,
        out_size_x: int | None = None,
        out_size_y: int | None = None,
        channels: int | None = None,
        *,
        num_channels: int | None = None,
    ) -> None:
        self.extents = positive(out_size_x, "out_size_x"), positive(out_size_y, "out_size_y")
        self.channels = channels or num_channels


@layer_type("bilinear_interp", "BilinearInterpLayer")
def bilinear_interp(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "bilinear_interp", inputs, **fields)
    layer.require_inputs(1)
    given = layer.shape_of(0, "bilinear_interp", BilinearInterp)
    conf = layer.config.inputs[0].bilinear_interp_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], given.channels)
    ImageShape(image.channels, given.extents).give_to(layer)
    image.describe(conf.image_conf)
    conf.out_size_x, conf.out_size_y = given.extents
    return layer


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
        self.block = positive(block_x, "block_x"), positive(block_y, "block_y")
        self.stride = positive(stride_x, "stride_x"), positive(stride_y, "stride_y")
        self.padding = counts((padding_x, padding_y), "padding")


@layer_type("blockexpand", "BlockExpandLayer")
def blockexpand(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "blockexpand", inputs, **fields)
    layer.require_inputs(1)
    given = layer.shape_of(0, "block_expand", BlockExpand)
    conf = layer.config.inputs[0].block_expand_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], given.channels)
        axes = list(zip(image.extents, given.block, given.stride, given.padding, strict=True))
        patches = [window_count(*axis, rounds_up=True) for axis in axes]
        require_output(layer.sources[0], image, patches, "the block is too large")
        if image.channels * math.prod([*patches, *given.block]) > LARGEST_IMAGE:
            raise ConfigError(f"the patches of one image have more than {LARGEST_IMAGE} numbers")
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
        self.margins = {}
        for what, pair in {"pad_c": pad_c, "pad_h": pad_h, "pad_w": pad_w}.items():
            self.margins[what] = [0, 0] if pair is None else counts(pair, what)
            if len(self.margins[what]) != 2:
                raise ConfigError(f"{what} must be [before, after], not {pair!r}")


@layer_type("pad", "PadLayer")
def pad(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "pad", inputs, **fields)
    layer.require_inputs(1)
    given, conf = layer.shape_of(0, "pad", Pad), layer.config.inputs[0].pad_conf
    with about(f"layer '{name}'"):
        image = image_in(layer.sources[0], given.channels)
        set_fields(conf, **given.margins)
    image.describe(conf.image_conf)
    width, height = image.extents
    extents = width + sum(conf.pad_w), height + sum(conf.pad_h)
    ImageShape(image.channels + sum(conf.pad_c), extents).give_to(layer)
    return layer


def crop_target(layer: LayerDraft) -> ImageShape:
    if len(layer.sources) == 2:
        target = declared_image(layer.sources[1])
        if layer.config.shape and layer.config.shape[1:] != list(target.sides):
            no_effect("shape", f"on layer '{layer.name}', which takes that of its second input")
        return target
    if len(layer.config.shape) != 4:
        raise ConfigError("it needs a second input, or a shape of [batch, channels, height, width]")
    channels, height, width = (
        positive(side, "each side of shape") for side in layer.config.shape[1:]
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
        start, have, want = starts[index + 1], image.sides[index], target.sides[index]
        if index + 1 < axis and want != have:
            raise ConfigError(
                f"axis={axis} keeps all {have} {what}, but its result is to be {target}"
            )
        if start + want > have:
            raise ConfigError(f"it takes {want} {what} from offset {start}, but there are {have}")


@layer_type("crop", "CropLayer")
def crop(
    name: str,
    inputs: Inputs,
    axis: int,
    offset: Sequence[int],
    shape: Sequence[int] | None,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "crop", inputs, axis=axis, **fields)
    layer.require_inputs(1, 2)
    with about(f"layer '{name}'"):
        sides = as_list(shape or [])
        # The first is the batch, which people also write as -1 or None.
        sides[:1] = [max(batch or 0, 0) for batch in sides[:1]]
        set_fields(layer.config, offset=counts(offset, "offset"), shape=counts(sides, "shape"))
        image, target = declared_image(layer.sources[0]), crop_target(layer)
        check_crop(image, target, layer.config.axis, layer.config.offset)
    image.describe(layer.config.inputs[0].image_conf)
    target.give_to(layer)
    return layer


@layer_type("rotate", "RotateLayer")
def rotate(name: str, inputs: Inputs, height: int, width: int, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "rotate", inputs, **fields)
    layer.require_inputs(1)
    with about(f"layer '{name}'"):
        height, width = positive(height, "height"), positive(width, "width")
    channels, rest = divmod(layer.sources[0].size, height * width)
    if rest:
        layer.fail(
            f"its input '{layer.sources[0].name}' has size {layer.sources[0].size}, "
            f"which is not a whole number of planes of {height} x {width}"
        )
    ImageShape(channels, (width, height)).give_to(layer)  # Not swapped: saved models rely on it.
    return layer


@layer_type("switch_order", "SwitchOrderLayer")
def switch_order(
    name: str, inputs: Inputs, reshape: Mapping[str, Sequence[int]], **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "switch_order", inputs, **fields)
    layer.require_inputs(1)
    rows, columns = (as_list(reshape.get(side, [])) for side in ("height", "width"))
    if not rows or not columns or rows + columns != [0, 1, 2, 3]:
        layer.fail(f"reshape must split the axes 0 to 3 into 'height' and 'width', not {reshape!r}")
    with about(f"layer '{name}'"):
        channels, height, width = declared_image(layer.sources[0]).sides
    set_fields(layer.config.reshape_conf, height_axis=rows, width_axis=columns)
    layer.set_size(math.prod([height, width, channels][len(rows) - 1 :]))
    return layer


@layer_type("scale_sub_region", "ScaleSubRegionLayer")
def scale_sub_region(name: str, inputs: Inputs, value: float, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "scale_sub_region", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(1, 2 * len(BOX_AXES))
    conf = layer.config.inputs[0].scale_sub_region_conf
    with about(f"layer '{name}'"):
        image = declared_image(layer.sources[0])
        conf.value = real(value, "value")
    image.describe(conf.image_conf)
    image.give_to(layer)
    return layer
