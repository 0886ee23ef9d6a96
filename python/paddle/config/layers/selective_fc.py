"""The fc layer that computes only some of its columns."""

import math
from typing import Any

from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect


@layer_type("selective_fc", "SelectiveFCLayer")
def selective_fc(
    name: str,
    size: int,
    inputs: Inputs,
    bias: bool | Bias = True,
    selective_fc_pass_generation: bool = False,
    has_selected_colums: bool = True,
    selective_fc_full_mul_ratio: float = 0.02,
    selective_fc_parallel_plain_mul_thread_num: int | None = None,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, "selective_fc", inputs, **fields)
    layer.require_inputs(2 if has_selected_colums else 1, math.inf)
    size = layer.set_size(size)
    layer.set(
        selective_fc_pass_generation=selective_fc_pass_generation,
        has_selected_colums=has_selected_colums,
        selective_fc_full_mul_ratio=selective_fc_full_mul_ratio,
        selective_fc_parallel_plain_mul_thread_num=selective_fc_parallel_plain_mul_thread_num,
    )
    if selective_fc_full_mul_ratio != 0.02:
        no_effect("mul_ratio", f"on layer '{name}', which computes only what is selected")
    if selective_fc_pass_generation and not has_selected_colums:
        no_effect("pass_generation", f"on layer '{name}', which has no selection")
    features = layer.sources
    if has_selected_colums:
        features = features[:-1]
        layer.require_size(-1, size)
    for index, source in enumerate(features):
        layer.add_weight(index, [size, source.size])
    layer.add_class_bias(bias, size)
    return layer
