"""data, fc, addto and concat."""

import math
from typing import Any

from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect


@layer_type("data", "DataLayer")
def data(
    name: str,
    size: int,
    depth: int | None = None,
    height: int | None = None,
    width: int | None = None,
    device: int | None = None,
) -> LayerDraft:
    layer = LayerDraft(name, "data", device=device, depth=depth or None)
    size = layer.set_size(size)
    if bool(height) != bool(width):
        no_effect("a height or a width", f"alone on layer '{name}'", "give both")
    if height and width:
        layer.set(height=height, width=width)
        if size % (height * width * (depth or 1)):
            shape = " x ".join(str(side) for side in (depth, height, width) if side)
            layer.fail(f"its size {size} is not a whole number of channels of {shape}")
    return layer


@layer_type("fc", "FCLayer")
def fc(name: str, size: int, inputs: Inputs, bias: bool | Bias = True, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "fc", inputs, **fields)
    layer.require_inputs(1, math.inf)
    size = layer.set_size(size)
    for index, source in enumerate(layer.sources):
        layer.add_weight(index, [source.size, size])
    layer.add_bias(bias)
    return layer


@layer_type("addto", "AddToLayer")
def addto(name: str, inputs: Inputs, bias: bool | Bias = True, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "addto", inputs, **fields)
    layer.require_inputs(1, math.inf)
    layer.set_size(layer.require_equal_sizes())
    images = [source for source in layer.sources if source.height]
    layer.copy_geometry(images[-1] if images else layer.sources[0])
    layer.add_bias(bias)
    return layer


@layer_type("concat", "ConcatenateLayer")
def concat(name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "concat", inputs, **fields)
    layer.require_inputs(1, math.inf)
    if bias:
        layer.fail("a concatenation of layers cannot have a bias")
    shapes = {(source.depth, source.height, source.width): source.name for source in layer.sources}
    if len(shapes) > 1:
        found = " and ".join(f"'{source}' has {shape}" for shape, source in shapes.items())
        layer.fail(f"its inputs must agree in (depth, height, width), but {found}")
    layer.set_size(sum(source.size for source in layer.sources))
    layer.copy_geometry(layer.sources[0])
    return layer
