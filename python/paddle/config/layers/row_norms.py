"""Layers that measure rows, or divide them by a measure."""

from typing import Any

from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("sum_to_one_norm", "SumToOneNormLayer")
def sum_to_one_norm(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "sum_to_one_norm", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("row_l2_norm", "RowL2NormLayer")
def row_l2_norm(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "row_l2_norm", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("l2_distance", "L2DistanceLayer")
def l2_distance(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "l2_distance", inputs, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


@layer_type("cos", "CosSimLayer")
def cos(name: str, inputs: Inputs, cos_scale: float = 1, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "cos", inputs, cos_scale=cos_scale, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


@layer_type("cos_vm", "CosSimVecMatLayer")
def cos_vm(name: str, size: int, inputs: Inputs, cos_scale: float = 1, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "cos_vm", inputs, cos_scale=cos_scale, **fields)
    layer.require_inputs(2)
    layer.require_size(1, layer.set_size(size) * layer.sources[0].size)
    return layer
