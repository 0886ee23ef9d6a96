"""Layers that give one row for each span of a sequence, and expand, which is their reverse."""

from typing import Any

from paddle.config.fields import whole
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect

STRATEGIES = ("average", "sum", "squarerootn")


def set_level(layer: LayerDraft, trans_type: str) -> None:
    if trans_type not in ("non-seq", "seq"):
        layer.fail(f"its level must be 'non-seq' or 'seq', not {trans_type!r}")
    layer.set(trans_type=trans_type)


def pooling(
    name: str,
    type: str,
    inputs: Inputs,
    trans_type: str,
    bias: bool | Bias,
    stride: int,
    **fields: Any,
) -> LayerDraft:
    layer = LayerDraft(name, type, inputs, seq_pool_stride=stride, **fields)
    layer.require_inputs(1)
    set_level(layer, trans_type)
    if trans_type == "seq" and whole(stride, "stride") != -1:
        layer.fail("a stride cannot be used with AggregateLevel.TO_SEQUENCE")
    layer.set_size(layer.sources[0].size)
    layer.add_bias(bias)
    return layer


@layer_type("max", "MaxLayer")
def largest(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    output_max_index: bool | None = None,
    stride: int = -1,
    **fields: Any,
) -> LayerDraft:
    if output_max_index and bias:
        no_effect("a bias", f"on layer '{name}', beside output_max_index")
    return pooling(
        name, "max", inputs, trans_type, bias, stride, output_max_index=output_max_index, **fields
    )


@layer_type("average", "AverageLayer")
def average(
    name: str,
    inputs: Inputs,
    average_strategy: str = "average",
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerDraft:
    layer = pooling(name, "average", inputs, trans_type, bias, stride, **fields)
    if average_strategy not in STRATEGIES:
        layer.fail(f"its strategy must be one of {', '.join(STRATEGIES)}, not {average_strategy!r}")
    layer.set(average_strategy=average_strategy)
    return layer


@layer_type("seqlastins", "SequenceLastInstanceLayer")
def last(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerDraft:
    return pooling(name, "seqlastins", inputs, trans_type, bias, stride, **fields)


@layer_type("seqfirstins", "SequenceFirstInstanceLayer")
def first(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerDraft:
    return last(name, inputs, trans_type, bias, stride, select_first=True, **fields)


@layer_type("expand", "ExpandLayer")
def expand(
    name: str, inputs: Inputs, trans_type: str = "non-seq", bias: bool | Bias = False, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "expand", inputs, **fields)
    layer.require_inputs(2)
    set_level(layer, trans_type)
    layer.set_size(layer.sources[0].size)
    layer.add_bias(bias)
    return layer
