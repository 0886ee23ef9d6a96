"""Layers that multiply rows with each other."""

import math
from typing import Any

from paddle.config.fields import positive
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("dot_prod", "DotProdLayer")
def dot_prod(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "dot_prod", inputs, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


@layer_type("out_prod", "OuterProdLayer")
def out_prod(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "out_prod", inputs, **fields)
    layer.require_inputs(2)
    layer.set_size(math.prod(source.size for source in layer.sources))
    return layer


@layer_type("convex_comb", "ConvexCombinationLayer")
def convex_comb(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "convex_comb", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(1, layer.set_size(size) * layer.sources[0].size)
    return layer


@layer_type("conv_shift", "ConvShiftLayer")
def conv_shift(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "conv_shift", inputs, **fields)
    layer.require_inputs(2)
    if (taps := layer.sources[1]).size % 2 == 0:
        layer.fail(f"its input '{taps.name}' must have an odd size, not {taps.size}")
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("tensor", "TensorLayer")
def tensor(
    name: str, size: int, inputs: Inputs, bias: bool | Bias = True, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "tensor", inputs, **fields)
    layer.require_inputs(2)
    a, b = layer.sources
    layer.add_weight(0, [a.size, b.size, layer.set_size(size)])
    layer.add_bias(bias)
    return layer


@layer_type("factorization_machine", "FactorizationMachineLayer")
def factorization_machine(name: str, inputs: Inputs, factor_size: int, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "factorization_machine", inputs, **fields)
    layer.require_inputs(1)
    factors = positive(factor_size, f"layer '{name}': factor_size")
    layer.set(size=1, factor_size=factors)
    layer.add_weight(0, [layer.sources[0].size, factors])
    return layer
