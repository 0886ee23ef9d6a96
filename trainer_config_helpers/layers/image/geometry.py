"""The shape of the image in a layer's rows, and of a window that slides over it."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from paddle.config.fields import as_int, positive_int, set_fields
from paddle.config.inputs import Input
from paddle.config.layer import LayerBuilder
from paddle.config.state import Message, current
from paddle.errors import ConfigError
from paddle.log import logger
from paddle.tracebacks import user_line

from ...layer_output import LayerOutput, as_layers
from ..add_layer import add_layer

SUFFIXES = ("", "_y", "_z")  # Of the fields and arguments for each axis.
AXES = ("width", "height", "depth")
MAX_IMAGE_SIZE = 2**31 - 1
PerAxis = int | Sequence[int]  # One number for all axes, or (x, y), or (x, y, z).


class ImageShape(NamedTuple):
    channels: int
    extents: tuple[int, ...]  # (x, y), or (x, y, z) for a volume.

    @property
    def size(self) -> int:
        return self.channels * math.prod(self.extents)

    @property
    def dims(self) -> tuple[int, ...]:
        """In the order of the layout: channels first, and x last."""
        return (self.channels, *reversed(self.extents))

    def fill_config(self, conf: Message) -> None:
        """Fills in `channels` and the `img_size` fields of a layer's sub-message."""
        set_fields(conf, channels=self.channels, **per_axis("img_size", self.extents))

    def set_as_output(self, layer: LayerBuilder) -> None:
        """Makes this the shape of the layer's output."""
        if self.size > MAX_IMAGE_SIZE:
            layer.fail(f"its output of {self} has more than {MAX_IMAGE_SIZE} numbers")
        layer.set_size(self.size)
        layer.set(**dict(zip(AXES, self.extents, strict=False)))

    def __str__(self) -> str:
        return " x ".join(str(dim) for dim in self.dims)


def add_image_layer(
    name: str, type: str, input: LayerOutput, item: Input, channels: int | None, **arguments: Any
) -> LayerOutput:
    """`add_layer` for one image. `item` is its low-level `Input`, and `channels` its output's."""
    layer = add_layer(name, type, [input], inputs=item, **arguments)
    layer.num_filters = None if channels is None else int(channels)
    return layer


def input_channels(input: LayerOutput, num_channels: int | None) -> int:
    as_layers([input])
    channels = input.num_filters if num_channels is None else num_channels
    if channels is None:
        raise ConfigError(f"it needs num_channels, since '{input.name}' does not tell its channels")
    return channels


def infer_channels(input: LayerOutput) -> int:
    """The input's channels, for a helper that has no `num_channels`."""
    as_layers([input])
    if input.num_filters:
        return input.num_filters
    if not (input.height and input.width):
        raise ConfigError(f"its input '{input.name}' has neither channels nor a height and a width")
    return input.size // (input.height * input.width)


def is_rotated(input: Message) -> bool:
    """Whether the rows come from a rotate layer, with the height and width from before it."""
    layers = current().layers
    while input.type in ("addto", "concat"):
        input = layers[input.inputs[-1].input_layer_name]
    return bool(input.type == "rotate" and input.height != input.width)


def declared_image(input: Message, channels: Any = None, has_depth: bool = False) -> ImageShape:
    """The input's shape, for a layer that requires its height and width to be known."""
    if not (input.height and input.width):
        raise ConfigError(
            f"its input '{input.name}' needs a height and a width, which come from a data_layer "
            "and pass only through image layers"
        )
    extents = (input.width, input.height, input.depth)[: 3 if has_depth else 2]
    channels = input.size // math.prod(extents) if channels is None else channels
    shape = ImageShape(positive_int(channels, "num_channels"), extents)
    if shape.size != input.size:
        is_volume = input.depth > 1 and not has_depth
        raise ConfigError(
            f"its input '{input.name}' has size {input.size}, not the {shape.size} of {shape} "
            + (
                f"(it has a depth of {input.depth}, which only 3-D layers and img3D=True take)"
                if is_volume
                else "(is num_channels right?)"
            )
        )
    if is_rotated(input):
        logger.warning(
            "%s: as in v1, the rotated planes of '%s' are read as %d rows of %d, though they are "
            "%d rows of %d",
            *(user_line(), input.name, input.height, input.width, input.width, input.height),
        )
    return shape


def infer_image(input: Message, channels: Any, width: int | None = None) -> ImageShape:
    """The input's shape. Without a height and a width it is `width` wide, or else nearly square."""
    channels = positive_int(channels, "num_channels")
    if input.height and input.width and not width:
        return declared_image(input, channels)
    pixels = input.size // channels
    width = positive_int(width, "img_width") if width else max(math.isqrt(pixels), 1)
    shape = ImageShape(channels, (width, pixels // width))
    if shape.size != input.size:
        raise ConfigError(
            f"its input '{input.name}' has size {input.size}, which is not {channels} channels "
            f"of width {width}; check num_channels, or give the data_layer a height and a width"
        )
    return shape


def split_axes(what: str, given: PerAxis, *others: int | None) -> list[Any]:
    """An argument's x, y and perhaps z: from a tuple, or else `given` followed by `others`."""
    if not isinstance(given, list | tuple):
        return [given, *others]
    if len(given) != 1 + len(others):
        raise ConfigError(f"{what} must be a number or {1 + len(others)} of them, not {given!r}")
    if any(other is not None for other in others):
        raise ConfigError(f"{what} is {given!r}, which leaves nothing for {what}_y or _z to say")
    return list(given)


def checked_axes(what: str, values: Sequence[Any], minimum: int) -> list[int]:
    """An argument's x, y and perhaps z, each at least `minimum`. y and z default to x."""
    x = minimum if values[0] is None else values[0]
    numbers = []
    for suffix, value in zip(SUFFIXES, values, strict=False):
        numbers.append(as_int(x if value is None else value, what + suffix))
        if numbers[-1] < minimum:
            raise ConfigError(f"{what}{suffix} must be {minimum} or more, not {numbers[-1]}")
    return numbers


def per_axis(field: str, values: Sequence[int]) -> dict[str, int]:
    return {field + suffix: value for suffix, value in zip(SUFFIXES, values, strict=False)}


def output_fields(extents: Sequence[int]) -> dict[str, int]:
    return dict(zip(("output_x", "output_y", "output_z"), extents, strict=False))


def output_extent(extent: int, window: int, stride: int, padding: int, ceil_mode: bool) -> int:
    """The number of positions of a window along an axis; below 1 if the window is too large."""
    slack = extent + 2 * padding - window
    return (-(-slack // stride) if ceil_mode else slack // stride) + 1


def require_output(input: Message, image: ImageShape, output: Sequence[int], cause: str) -> None:
    for axis, before, after in zip(AXES, image.extents, output, strict=False):
        if after < 1:
            raise ConfigError(
                f"{cause} for '{input.name}' of {image}: a {axis} of {before} would become {after}"
            )
