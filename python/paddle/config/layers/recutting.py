"""Layers that join sequences, cut them anew, or select from them."""

from typing import Any

from paddle.config.fields import as_list, positive
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type


def selection(
    name: str, type: str, inputs: Inputs, positions: list[str], bias: bool | Bias, **fields: Any
) -> LayerDraft:
    """Rows of its one input, at the positions that further layers give."""
    layer = LayerDraft(name, type, [*as_list(inputs), *positions], **fields)
    layer.require_inputs(1 + len(positions))
    if bias:
        layer.fail("it cannot have a bias")
    layer.set_size(layer.sources[0].size)
    return layer


@layer_type("seqconcat", "SequenceConcatLayer")
def seqconcat(name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "seqconcat", inputs, **fields)
    layer.require_inputs(2)
    layer.set_size(layer.require_equal_sizes())
    layer.add_bias(bias)
    return layer


@layer_type("seqreshape", "SequenceReshapeLayer")
def seqreshape(
    name: str, size: int, inputs: Inputs, bias: bool | Bias = False, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "seqreshape", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(size)
    layer.add_bias(bias)
    return layer


@layer_type("subseq", "SubSequenceLayer")
def subseq(name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "subseq", inputs, **fields)
    layer.require_inputs(3)
    layer.set_size(layer.sources[0].size)
    layer.add_bias(bias)
    return layer


@layer_type("seq_slice", "SeqSliceLayer")
def seq_slice(
    name: str,
    inputs: Inputs,
    starts: str | None,
    ends: str | None,
    bias: bool | Bias = False,
    **fields: Any,
) -> LayerDraft:
    given = [positions for positions in (starts, ends) if positions is not None]
    layer = selection(name, "seq_slice", inputs, given, bias, **fields)
    if not given:
        layer.fail("it needs starts, ends or both")
    if len(given) == 1:
        layer.set(select_first=ends is None)
    elif all(source.size for source in layer.sources):  # kmax_seq_score declares no size.
        layer.require_equal_sizes(1, 2)
    return layer


@layer_type("sub_nested_seq", "SubNestedSequenceLayer")
def sub_nested_seq(
    name: str, inputs: Inputs, selected_indices: str, bias: bool | Bias = False, **fields: Any
) -> LayerDraft:
    return selection(name, "sub_nested_seq", inputs, [selected_indices], bias, **fields)


@layer_type("kmax_seq_score", "KmaxSeqScoreLayer")
def kmax_seq_score(name: str, inputs: Inputs, beam_size: int, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "kmax_seq_score", inputs, **fields)
    layer.require_inputs(1)
    layer.require_size(0, 1)
    layer.set(beam_size=positive(beam_size, f"layer '{name}': beam_size"))
    return layer
