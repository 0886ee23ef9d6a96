"""Concatenation, reshaping, slicing and top-k along the time axis."""

from typing import Any

from paddle.config.fields import as_list, positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, explicit_bias, make_bias

__all__ = [
    "kmax_seq_score_layer",
    "seq_concat_layer",
    "seq_reshape_layer",
    "seq_slice_layer",
    "sub_nested_seq_layer",
    "sub_seq_layer",
]


def seq_concat_layer(
    a: LayerOutput,
    b: LayerOutput,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """Concatenates two sequences in time, `a` and then `b`. Each step becomes act(row + bias).

    Args:
        a, b: sequences of equal size, and of any lengths.
        act: the activation; none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        text = seq_concat_layer(a=title, b=body)
    """
    name, parents = auto_name(name, "seqconcat"), as_layers([a, b])
    bias = make_bias(bias_attr, by_default=False)
    return add_layer(
        name, "seqconcat", parents, act=act or LinearActivation(), layer_attr=layer_attr, bias=bias
    )


@layer_type("seqconcat", "SequenceConcatLayer")
def declare_seqconcat(
    name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "seqconcat", inputs, **fields)
    layer.require_inputs(2)
    layer.set_size(layer.require_equal_sizes())
    layer.add_bias(bias)
    return layer


def seq_reshape_layer(
    input: LayerOutput,
    reshape_size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """Reshapes each sequence into rows of `reshape_size`, and adds the bias.

    Args:
        input: a sequence, or a plain vector, which then becomes one.
        reshape_size: it must divide the count of numbers in every sequence.
        act: must be linear.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        scan_lines = seq_reshape_layer(input=pixels, reshape_size=28)
    """
    name, parents = auto_name(name, "seqreshape"), as_layers([input])
    if act is not None and not isinstance(act, LinearActivation):
        no_effect("act", f"on layer '{name}'", "give it to an addto_layer after it")
    bias = make_bias(bias_attr, by_default=False)
    return add_layer(
        name, "seqreshape", parents, layer_attr=layer_attr, size=reshape_size, bias=bias
    )


@layer_type("seqreshape", "SequenceReshapeLayer")
def declare_seqreshape(
    name: str, size: int, inputs: Inputs, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "seqreshape", inputs, **fields)
    layer.require_inputs(1)
    layer.set_size(size)
    layer.add_bias(bias)
    return layer


def sub_seq_layer(
    input: LayerOutput,
    offsets: LayerOutput,
    sizes: LayerOutput,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    name: str | None = None,
) -> LayerOutput:
    """One slice of each sequence: `sizes` steps from `offsets` on. Each becomes act(row + bias).

    Args:
        offsets, sizes: layers of ids, with one id for each sample.
        act: the activation; none by default.
        bias_attr: a `ParamAttr` for a bias.

    Example:
        mention = sub_seq_layer(input=words, offsets=start, sizes=length)
    """
    name, parents = auto_name(name, "sub_seq"), as_layers([input, offsets, sizes])
    bias = explicit_bias(name, bias_attr)
    layer = add_layer(name, "subseq", parents, act=act or LinearActivation(), bias=bias)
    layer.activation = None
    return layer


@layer_type("subseq", "SubSequenceLayer")
def declare_subseq(
    name: str, inputs: Inputs, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "subseq", inputs, **fields)
    layer.require_inputs(3)
    layer.set_size(layer.input_layers[0].size)
    layer.add_bias(bias)
    return layer


def build_selection(
    name: str, type: str, inputs: Inputs, positions: list[str], bias: bool | Bias, **fields: Any
) -> LayerBuilder:
    """A layer that gathers rows of its one input, at the positions that further layers give."""
    layer = LayerBuilder(name, type, [*as_list(inputs), *positions], **fields)
    layer.require_inputs(1 + len(positions))
    if bias:
        layer.fail("it cannot have a bias")
    layer.set_size(layer.input_layers[0].size)
    return layer


def seq_slice_layer(
    input: LayerOutput,
    starts: LayerOutput | None,
    ends: LayerOutput | None,
    name: str | None = None,
) -> LayerOutput:
    """Several slices of each sequence.

    Slice k runs from starts[k] to ends[k] inclusive, and is a sequence of its own.

    Args:
        input: if it is nested, each sub-sequence is sliced, and the slices are sub-sequences.
        starts, ends: a row of positions for each sequence or sub-sequence, in which -1 ends the
            list. One of the two may be None, for the first step or the last.

    Example:
        tails = seq_slice_layer(input=words, starts=kmax_seq_score_layer(scores), ends=None)
    """
    name, parents = auto_name(name, "seq_slice_layer"), as_layers([input])
    positions = as_layers([given for given in (starts, ends) if given is not None])
    layer = add_layer(
        name, "seq_slice", parents, starts=starts and starts.name, ends=ends and ends.name
    )
    layer.indirect_parents = positions
    return layer


@layer_type("seq_slice", "SeqSliceLayer")
def declare_seq_slice(
    name: str,
    inputs: Inputs,
    starts: str | None,
    ends: str | None,
    bias: bool | Bias = False,
    **fields: Any,
) -> LayerBuilder:
    given = [positions for positions in (starts, ends) if positions is not None]
    layer = build_selection(name, "seq_slice", inputs, given, bias, **fields)
    if not given:
        layer.fail("it needs starts, ends or both")
    if len(given) == 1:
        layer.set(select_first=ends is None)
    elif all(input.size for input in layer.input_layers):  # kmax_seq_score declares no size.
        layer.require_equal_sizes(1, 2)
    return layer


def sub_nested_seq_layer(
    input: LayerOutput, selected_indices: LayerOutput, name: str | None = None
) -> LayerOutput:
    """Gathers sub-sequences of each sample by index, in the order of the indices.

    Args:
        input: a nested sequence.
        selected_indices: a row of indices for each sample, in which -1 ends the list.

    Example:
        best = sub_nested_seq_layer(input=sentences, selected_indices=kmax_seq_score_layer(scores))
    """
    name, parents = auto_name(name, "sub_nested_seq_layer"), as_layers([input])
    positions = as_layers([selected_indices])
    layer = add_layer(name, "sub_nested_seq", parents, selected_indices=selected_indices.name)
    layer.indirect_parents = positions
    return layer


@layer_type("sub_nested_seq", "SubNestedSequenceLayer")
def declare_sub_nested_seq(
    name: str, inputs: Inputs, selected_indices: str, bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    return build_selection(name, "sub_nested_seq", inputs, [selected_indices], bias, **fields)


def kmax_seq_score_layer(
    input: LayerOutput, name: str | None = None, beam_size: int = 1
) -> LayerOutput:
    """Top-k over time: the positions of the highest scores.

    It gives a row for each sequence, or in a nested input for each sub-sequence.

    Args:
        input: a sequence of size 1.
        beam_size: k. The best comes first, and a shorter sequence is padded with -1.

    Example:
        best = kmax_seq_score_layer(input=scores, beam_size=3)
    """
    name, parents = auto_name(name, "kmax_seq_score_layer"), as_layers([input])
    layer = add_layer(name, "kmax_seq_score", parents, beam_size=beam_size)
    layer.size = 1
    return layer


@layer_type("kmax_seq_score", "KmaxSeqScoreLayer")
def declare_kmax_seq_score(
    name: str, inputs: Inputs, beam_size: int, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "kmax_seq_score", inputs, **fields)
    layer.require_inputs(1)
    layer.require_size(0, 1)
    layer.set(beam_size=positive_int(beam_size, f"layer '{name}': beam_size"))
    return layer
