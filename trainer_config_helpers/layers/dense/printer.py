"""Printing for debugging."""

import math

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...layer_output import Layers, as_layers, auto_name
from ..add_layer import add_layer

__all__ = ["print_layer", "printer_layer"]


def printer_layer(input: Layers, format: str | None = None, name: str | None = None) -> None:
    """Logs its inputs in every forward pass. It has no output.

    Args:
        format: a text with a %s for each input. By default a line `layer=NAME %s` for each.

    Example:
        printer_layer(input=[words, hidden])
    """
    add_layer(auto_name(name, "print"), "print", as_layers(input), format=format)


print_layer = printer_layer


@layer_type("print", "PrintLayer")
def declare_print(name: str, inputs: Inputs, format: str | None = None) -> LayerBuilder:
    layer = LayerBuilder(name, "print", inputs)
    layer.require_inputs(1, math.inf)
    lines = (f"layer={item.input_layer_name} %s" for item in layer.inputs)
    layer.set(user_arg="\n".join(lines) if format is None else format)
    return layer
