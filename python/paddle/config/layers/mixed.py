"""The mixed layer, which adds up projections."""

import math
from typing import Any

from paddle.config.inputs import Bias, Projection
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.state import predefined


@predefined
class TableProjection(Projection):
    """Row `id` of the weight."""

    type = "table"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [input_size, output_size]


@layer_type("mixed", "MixedLayer")
def mixed(
    name: str, inputs: Inputs, size: int = 0, bias: bool | Bias = True, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "mixed", inputs, **fields)
    layer.require_inputs(1, math.inf)
    terms = [item for item in layer.inputs if isinstance(item, Projection)]
    if len(terms) < len(layer.inputs):
        layer.fail("its inputs must be projections")

    widths = {
        size,
        *(term.own_width(source) for term, source in zip(terms, layer.sources, strict=True)),
    } - {0}
    if len(widths) > 1:
        layer.fail(f"it and its terms must have one size, not {sorted(widths)}")
    size = layer.set_size(widths.pop() if widths else 0)

    for index, (term, source) in enumerate(zip(terms, layer.sources, strict=True)):
        projection = layer.config.inputs[index].proj_conf
        projection.type, projection.name = term.type, f"_{name}.w{index}"
        projection.input_size, projection.output_size = source.size, size
        if dims := term.weight_dims(source.size, size):
            layer.add_weight(index, dims)
    if bias:
        layer.set(bias_size=size)
        layer.add_bias(bias)
    return layer
