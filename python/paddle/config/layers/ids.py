"""Layers that give ids, or are steered by them."""

import math
from typing import Any

from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("maxid", "MaxIdLayer")
def maxid(
    name: str, inputs: Inputs, beam_size: int | None = None, device: int | None = None
) -> LayerDraft:
    layer = LayerDraft(name, "maxid", inputs, beam_size=beam_size, device=device)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("sampling_id", "SamplingIdLayer")
def sampling_id(name: str, inputs: Inputs, device: int | None = None) -> LayerDraft:
    layer = LayerDraft(name, "sampling_id", inputs, device=device)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("eos_id", "EosIdLayer")
def eos_id(name: str, inputs: Inputs, eos_id: int, device: int | None = None) -> LayerDraft:
    layer = LayerDraft(name, "eos_id", inputs, size=2, eos_id=eos_id, device=device)
    layer.require_inputs(1)
    return layer


@layer_type("multiplex", "MultiplexLayer")
def multiplex(name: str, inputs: Inputs, size: int, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "multiplex", inputs, **fields)
    layer.require_inputs(3, math.inf)
    layer.require_equal_sizes(*range(1, len(layer.inputs)))
    layer.require_size(1, layer.set_size(size))
    return layer
