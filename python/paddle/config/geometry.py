"""The shape of the image in a layer's rows, and of a window that slides over it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from paddle.config.fields import positive, set_fields, whole
from paddle.config.layer import LayerDraft
from paddle.config.state import Message, current
from paddle.errors import ConfigError, user_line
from paddle.log import logger

SUFFIXES = ("", "_y", "_z")  # Of the fields and arguments for each axis.
AXES = ("width", "height", "depth")
LARGEST_IMAGE = 2**31 - 1


class ImageShape(NamedTuple):
    channels: int
    extents: tuple[int, ...]  # (x, y), or (x, y, z) for a volume.

    @property
    def size(self) -> int:
        return self.channels * math.prod(self.extents)

    @property
    def sides(self) -> tuple[int, ...]:
        """In the order of the layout: channels first, and x last."""
        return (self.channels, *reversed(self.extents))

    def describe(self, conf: Message) -> None:
        """Fills in `channels` and the `img_size` fields of a layer's sub-message."""
        set_fields(conf, channels=self.channels, **per_axis("img_size", self.extents))

    def give_to(self, layer: LayerDraft) -> None:
        """Makes this the shape of the layer's output."""
        if self.size > LARGEST_IMAGE:
            layer.fail(f"its output of {self} has more than {LARGEST_IMAGE} numbers")
        layer.set_size(self.size)
        layer.set(**dict(zip(AXES, self.extents, strict=False)))

    def __str__(self) -> str:
        return " x ".join(str(side) for side in self.sides)


def per_axis(field: str, values: Sequence[int]) -> dict[str, int]:
    return {field + suffix: value for suffix, value in zip(SUFFIXES, values, strict=False)}


def output_fields(extents: Sequence[int]) -> dict[str, int]:
    return dict(zip(("output_x", "output_y", "output_z"), extents, strict=False))


def along_axes(what: str, values: Sequence[Any], least: int) -> list[int]:
    """The x, y and perhaps z of an argument. One that is None is as x, and x is `least`."""
    x = least if values[0] is None else values[0]
    numbers = []
    for suffix, value in zip(SUFFIXES, values, strict=False):
        numbers.append(whole(x if value is None else value, what + suffix))
        if numbers[-1] < least:
            raise ConfigError(f"{what}{suffix} must be {least} or more, not {numbers[-1]}")
    return numbers


def is_turned(source: Message) -> bool:
    """Whether the rows come from a rotate layer, with the height and width from before it."""
    layers = current().layers
    while source.type in ("addto", "concat"):
        source = layers[source.inputs[-1].input_layer_name]
    return bool(source.type == "rotate" and source.height != source.width)


def declared_image(source: Message, channels: Any = None, has_depth: bool = False) -> ImageShape:
    """For a layer that never guesses its input's height and width."""
    if not (source.height and source.width):
        raise ConfigError(
            f"its input '{source.name}' needs a height and a width, which come from a data_layer "
            "and pass only through image layers"
        )
    extents = (source.width, source.height, source.depth)[: 3 if has_depth else 2]
    channels = source.size // math.prod(extents) if channels is None else channels
    shape = ImageShape(positive(channels, "num_channels"), extents)
    if shape.size != source.size:
        is_volume = source.depth > 1 and not has_depth
        raise ConfigError(
            f"its input '{source.name}' has size {source.size}, not the {shape.size} of {shape} "
            + (
                f"(it has a depth of {source.depth}, which only 3-D layers and img3D=True take)"
                if is_volume
                else "(is num_channels right?)"
            )
        )
    if is_turned(source):
        logger.warning(
            "%s: as in v1, the rotated planes of '%s' are read as %d rows of %d, though they are "
            "%d rows of %d",
            *(user_line(), source.name, source.height, source.width, source.width, source.height),
        )
    return shape


def image_in(source: Message, channels: Any, width: int | None = None) -> ImageShape:
    """Without a height and a width the image is nearly square, or else as wide as `width`."""
    channels = positive(channels, "num_channels")
    if source.height and source.width and not width:
        return declared_image(source, channels)
    pixels = source.size // channels
    width = positive(width, "img_width") if width else max(math.isqrt(pixels), 1)
    shape = ImageShape(channels, (width, pixels // width))
    if shape.size != source.size:
        raise ConfigError(
            f"its input '{source.name}' has size {source.size}, which is not {channels} channels "
            f"of width {width}; check num_channels, or give the data_layer a height and a width"
        )
    return shape


def window_count(extent: int, window: int, stride: int, padding: int, rounds_up: bool) -> int:
    """How many places a window takes along an axis. It is below 1 if the window is too large."""
    slack = extent + 2 * padding - window
    return (-(-slack // stride) if rounds_up else slack // stride) + 1


def require_output(source: Message, image: ImageShape, output: Sequence[int], cause: str) -> None:
    for axis, before, after in zip(AXES, image.extents, output, strict=False):
        if after < 1:
            raise ConfigError(
                f"{cause} for '{source.name}' of {image}: a {axis} of {before} would become {after}"
            )
