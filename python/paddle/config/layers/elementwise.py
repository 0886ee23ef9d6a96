"""Layers in which an element of the output depends on that element of the input."""

import copy
from typing import Any

from paddle.config.fields import positive, real
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type

NORMALIZATIONS = ("z-score", "min-max", "decimal-scaling")


@layer_type("slope_intercept", "SlopeInterceptLayer")
def slope_intercept(
    name: str, inputs: Inputs, slope: float = 1.0, intercept: float = 0.0, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "slope_intercept", inputs, slope=slope, intercept=intercept, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("clip", "ClipLayer")
def clip(name: str, inputs: Inputs, min: float, max: float, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "clip", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    if not real(min, f"layer '{name}': min") < real(max, f"layer '{name}': max"):
        layer.fail(f"min must be below max, but they are {min} and {max}")
    limits = layer.config.inputs[0].clip_conf
    limits.min, limits.max = min, max
    return layer


@layer_type("scaling", "ScalingLayer")
def scaling(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "scaling", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(0, 1)
    layer.set_size(layer.sources[1].size)
    return layer


@layer_type("power", "PowerLayer")
def power(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "power", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(0, 1)
    layer.set_size(layer.sources[1].size)
    return layer


@layer_type("interpolation", "InterpolationLayer")
def interpolation(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "interpolation", inputs, **fields)
    layer.require_inputs(3)
    layer.require_size(0, 1)
    layer.set_size(layer.require_equal_sizes(1, 2))
    return layer


@layer_type("scale_shift", "ScaleShiftLayer")
def scale_shift(name: str, inputs: Inputs, bias: bool | Bias = True, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "scale_shift", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    layer.add_weight(0, [1, 1])
    layer.add_bias(bias, 1)
    return layer


@layer_type("prelu", "ParameterReluLayer")
def prelu(name: str, inputs: Inputs, partial_sum: int = 1, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "prelu", inputs, **fields)
    layer.require_inputs(1)
    size = layer.set_size(layer.sources[0].size)
    shared = positive(partial_sum, f"layer '{name}': partial_sum")
    if size % shared:
        layer.fail(f"partial_sum is {shared}, which does not divide its size, {size}")
    layer.set(partial_sum=shared)
    layer.copy_geometry(layer.sources[0])
    layer.add_weight(0, [1, size // shared])
    return layer


@layer_type("data_norm", "DataNormLayer")
def data_norm(
    name: str, inputs: Inputs, data_norm_strategy: str = "z-score", **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "data_norm", inputs, data_norm_strategy=data_norm_strategy, **fields)
    layer.require_inputs(1)
    if data_norm_strategy not in NORMALIZATIONS:
        layer.fail(
            f"data_norm_strategy must be one of {NORMALIZATIONS}, not {data_norm_strategy!r}"
        )
    if layer.sources[0].type != "data":
        layer.fail(f"its input '{layer.sources[0].name}' must be a data layer")
    size = layer.set_size(layer.sources[0].size)
    statistics = layer.inputs[0] = copy.copy(layer.inputs[0])
    statistics.attributes = {**statistics.attributes, "is_static": True}
    layer.add_weight(0, [5, size])
    return layer
