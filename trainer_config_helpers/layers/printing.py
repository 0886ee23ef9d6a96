"""The layer that logs its inputs."""

from ..layer_base import Layers, add_layer, layers_of, named

__all__ = ["print_layer", "printer_layer"]


def printer_layer(input: Layers, format: str | None = None, name: str | None = None) -> None:
    """Logs its inputs in every forward pass. It has no output.

    Args:
        format: a text with a %s for each input. By default a line `layer=NAME %s` for each.

    Example:
        printer_layer(input=[words, hidden])
    """
    add_layer(named(name, "print"), "print", layers_of(input), format=format)


print_layer = printer_layer
