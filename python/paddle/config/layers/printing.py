"""The layer that logs its inputs."""

import math

from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("print", "PrintLayer")
def printer(name: str, inputs: Inputs, format: str | None = None) -> LayerDraft:
    layer = LayerDraft(name, "print", inputs)
    layer.require_inputs(1, math.inf)
    lines = (f"layer={item.input_layer_name} %s" for item in layer.inputs)
    layer.set(user_arg="\n".join(lines) if format is None else format)
    return layer
