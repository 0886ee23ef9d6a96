"""Layers that repeat or rearrange numbers."""

from typing import Any

from paddle.config.fields import positive
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("featmap_expand", "FeatMapExpandLayer")
def featmap_expand(
    name: str,
    inputs: Inputs,
    num_filters: int | None = None,
    as_row_vector: bool = True,
    bias: bool | Bias = False,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "featmap_expand", inputs, **fields)
    layer.require_inputs(1)
    if bias:
        layer.fail("it cannot have a bias")
    repeats = positive(num_filters, f"layer '{name}': the number of repeats")
    layer.set(num_filters=repeats, user_arg=None if as_row_vector else "as_col_vec")
    layer.set_size(repeats * layer.sources[0].size)
    return layer


@layer_type("resize", "ResizeLayer")
def resize(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "resize", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(size)
    return layer


@layer_type("trans", "TransLayer")
def trans(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "trans", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(layer.sources[0].size)
    return layer
