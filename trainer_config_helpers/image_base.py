"""What the helpers of image layers do with their common arguments."""

from collections.abc import Sequence
from typing import Any

from paddle.config.inputs import Input
from paddle.errors import ConfigError

from .layer_base import LayerOutput, add_layer, layers_of

PerAxis = int | Sequence[int]  # One number for all axes, or (x, y), or (x, y, z).


def channels_of(input: LayerOutput, num_channels: int | None) -> int:
    layers_of([input])
    channels = input.num_filters if num_channels is None else num_channels
    if channels is None:
        raise ConfigError(f"it needs num_channels, since '{input.name}' does not tell its channels")
    return channels


def own_channels(input: LayerOutput) -> int:
    """For a helper that has no `num_channels`."""
    layers_of([input])
    if input.num_filters:
        return input.num_filters
    if not (input.height and input.width):
        raise ConfigError(f"its input '{input.name}' has neither channels nor a height and a width")
    return input.size // (input.height * input.width)


def axes_of(what: str, given: PerAxis, *others: int | None) -> list[Any]:
    """An argument's x, followed by `others`: its y and perhaps z. Or all of them, from a tuple."""
    if not isinstance(given, list | tuple):
        return [given, *others]
    if len(given) != 1 + len(others):
        raise ConfigError(f"{what} must be a number or {1 + len(others)} of them, not {given!r}")
    if any(other is not None for other in others):
        raise ConfigError(f"{what} is {given!r}, which leaves nothing for {what}_y or _z to say")
    return list(given)


def add_image_layer(
    name: str, type: str, input: LayerOutput, item: Input, channels: int | None, **arguments: Any
) -> LayerOutput:
    """`item` is `input` in the low-level language, and `channels` are those of the output."""
    layer = add_layer(name, type, [input], inputs=item, **arguments)
    layer.num_filters = None if channels is None else int(channels)
    return layer
