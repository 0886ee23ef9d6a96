"""Layers without weights that pad, cut, turn, resize or rearrange an image."""

from collections.abc import Sequence

from paddle.config.fields import whole
from paddle.config.inputs import Input
from paddle.config.layers.image_shapes import BilinearInterp, BlockExpand, MaxOut, Pad
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError, about

from ..activations import BaseActivation, LinearActivation
from ..attrs import ExtraAttr
from ..image_base import add_image_layer, channels_of, own_channels
from ..layer_base import LayerOutput, Layers, add_layer, layers_of, named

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
    """The maximum of each run of `groups` channels. On a tie, the first gets the gradient.

    The next image layer needs `num_channels`.

    Args:
        num_channels: by default those of the input.
        size_x, size_y: only for v1's configs.

    Example:
        halved = maxout_layer(input=maps, groups=2)
    """
    name = named(name, "maxout_layer")
    if size_x or size_y:
        no_effect("size_x or size_y", f"on layer '{name}', which takes them from its input")
    with about(f"layer '{name}'"):
        given = MaxOut(channels_of(input, num_channels), groups)
    item = Input(input.name, maxout=given)
    return add_image_layer(name, "maxout", input, item, None, layer_attr=layer_attr)


def bilinear_interp_layer(
    input: LayerOutput,
    out_size_x: int | None = None,
    out_size_y: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Resizes each channel, corner to corner: cell i of m reads place i * (n - 1) / (m - 1) of n.

    Args:
        out_size_x, out_size_y: the new width and height. Both must be given.

    Example:
        enlarged = bilinear_interp_layer(input=maps, out_size_x=64, out_size_y=48)
    """
    name = named(name, "bilinear_interp_layer")
    with about(f"layer '{name}'"):
        channels = own_channels(input)
        item = Input(input.name, bilinear_interp=BilinearInterp(out_size_x, out_size_y, channels))
    return add_image_layer(name, "bilinear_interp", input, item, channels, layer_attr=layer_attr)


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
    """Each image as a sequence of patches of [channel][y][x], from left to right and then down.

    An extent of n gives ceil((n + 2 * padding - block) / stride) + 1 patches, with zeros outside
    the image.

    Args:
        block_x, block_y, stride_x, stride_y: they must be given.
        num_channels: by default those of the input.

    Example:
        columns = block_expand_layer(input=maps, block_x=1, block_y=8, stride_x=1, stride_y=1)
    """
    name = named(name, "block_expand_layer")
    with about(f"layer '{name}'"):
        channels = channels_of(input, num_channels)
        blocks = BlockExpand(channels, padding_x, padding_y, stride_x, stride_y, block_x, block_y)
    item = Input(input.name, block_expand=blocks)
    return add_image_layer(name, "blockexpand", input, item, None, layer_attr=layer_attr)


def pad_layer(
    input: LayerOutput,
    pad_c: Sequence[int] | None = None,
    pad_h: Sequence[int] | None = None,
    pad_w: Sequence[int] | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Surrounds the image with zeros.

    Args:
        pad_c, pad_h, pad_w: how many channels, rows and columns to add, each as [before, after].

    Example:
        shortcut = pad_layer(input=maps, pad_c=[8, 8])
    """
    name = named(name, "pad")
    with about(f"layer '{name}'"):
        given = Pad(own_channels(input), pad_c, pad_h, pad_w)
    channels = given.channels + sum(given.margins["pad_c"])
    item = Input(input.name, pad=given)
    return add_image_layer(name, "pad", input, item, channels, layer_attr=layer_attr)


def crop_layer(
    input: Layers,
    offset: Sequence[int],
    axis: int = 2,
    shape: Sequence[int] | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A box of the image. The next image layer needs `num_channels`.

    Args:
        input: the image, and perhaps a second one that has the shape of the box.
        offset: where the box starts on each axis from `axis` on, or one number for them all.
        axis: 1 is the channel, 2 the row and 3 the column. Earlier axes are kept whole.
        shape: [batch, channels, height, width] of the box, if there is no second input. The batch
            is ignored.

    Example:
        centre = crop_layer(input=[enlarged, skip], offset=[4])
    """
    name, parents = named(name, "crop_layer"), layers_of(input)
    return add_layer(
        name, "crop", parents, axis=axis, offset=offset, shape=shape, layer_attr=layer_attr
    )


def rotate_layer(
    input: LayerOutput,
    height: int,
    width: int,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Turns each plane a quarter clockwise: out[j][i] = x[height - 1 - i][j].

    As in v1, later image layers still read the planes as `height` rows of `width`.

    Args:
        height, width: of the input's planes.

    Example:
        turned = rotate_layer(input=image, height=28, width=28)
    """
    name, parents = named(name, "rotate_layer"), layers_of([input])
    return add_layer(name, "rotate", parents, height=height, width=width, layer_attr=layer_attr)


def switch_order_layer(
    input: LayerOutput,
    name: str | None = None,
    reshape_axis: int | None = None,
    act: BaseActivation | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(the batch in the order [image][y][x][channel]).

    Args:
        reshape_axis: 1 gives a row for each image, 2 for each y, and 3 for each pixel. It must be
            given.
        act: none by default.

    Example:
        per_pixel = switch_order_layer(input=logits, reshape_axis=3, act=SoftmaxActivation())
    """
    name, parents = named(name, "switch_order"), layers_of([input])
    if reshape_axis not in (1, 2, 3):
        raise ConfigError(f"layer '{name}': reshape_axis must be 1, 2 or 3, not {reshape_axis!r}")
    axes, split = [0, 1, 2, 3], whole(reshape_axis, "reshape_axis")
    return add_layer(
        name,
        "switch_order",
        parents,
        reshape={"height": axes[:split], "width": axes[split:]},
        act=act or LinearActivation(),
        layer_attr=layer_attr,
    )


def scale_sub_region_layer(
    input: LayerOutput, indices: LayerOutput, value: float, name: str | None = None
) -> LayerOutput:
    """Multiplies a box of each image by `value`.

    Args:
        indices: six numbers for each image: the box's first and last channel, first and last row,
            and first and last column, counted from 1.

    Example:
        masked = scale_sub_region_layer(input=maps, indices=data_layer("box", 6), value=0.0)
    """
    name, parents = named(name, "scale_sub_region"), layers_of([input, indices])
    layer = add_layer(name, "scale_sub_region", parents, value=value)
    layer.num_filters = input.num_filters
    return layer
