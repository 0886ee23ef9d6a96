"""Layers that join sequences, cut them anew, or select from them."""

from paddle.config.no_effect import no_effect

from ..activations import BaseActivation, LinearActivation
from ..attrs import ExtraAttr
from ..layer_base import BiasAttr, LayerOutput, add_layer, bias_of, layers_of, named
from ..sequence_base import bias_only_from_attr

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
    """act(row + bias), for the rows of a sample in `a` and then those in `b`.

    Args:
        a, b: sequences of one size, and of any lengths.
        act: none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        text = seq_concat_layer(a=title, b=body)
    """
    name, parents = named(name, "seqconcat"), layers_of([a, b])
    bias = bias_of(bias_attr, by_default=False)
    return add_layer(
        name, "seqconcat", parents, act=act or LinearActivation(), layer_attr=layer_attr, bias=bias
    )


def seq_reshape_layer(
    input: LayerOutput,
    reshape_size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """The numbers of each sequence in the same order, as rows of `reshape_size`, + bias.

    Args:
        input: a sequence, or a plain vector, which then becomes one.
        reshape_size: it must divide the count of numbers in every sequence.
        act: must be linear.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        scan_lines = seq_reshape_layer(input=pixels, reshape_size=28)
    """
    name, parents = named(name, "seqreshape"), layers_of([input])
    if act is not None and not isinstance(act, LinearActivation):
        no_effect("act", f"on layer '{name}'", "give it to an addto_layer after it")
    bias = bias_of(bias_attr, by_default=False)
    return add_layer(
        name, "seqreshape", parents, layer_attr=layer_attr, size=reshape_size, bias=bias
    )


def sub_seq_layer(
    input: LayerOutput,
    offsets: LayerOutput,
    sizes: LayerOutput,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    name: str | None = None,
) -> LayerOutput:
    """act(row + bias), for the rows from offset to offset + size - 1 of each sequence.

    Args:
        offsets, sizes: layers of ids, with one id for each sample.
        act: none by default.
        bias_attr: a `ParamAttr` for a bias.

    Example:
        mention = sub_seq_layer(input=words, offsets=start, sizes=length)
    """
    name, parents = named(name, "sub_seq"), layers_of([input, offsets, sizes])
    bias = bias_only_from_attr(name, bias_attr)
    layer = add_layer(name, "subseq", parents, act=act or LinearActivation(), bias=bias)
    layer.activation = None
    return layer


def seq_slice_layer(
    input: LayerOutput,
    starts: LayerOutput | None,
    ends: LayerOutput | None,
    name: str | None = None,
) -> LayerOutput:
    """For each k, the rows from starts[k] to ends[k] inclusive, as a sequence of their own.

    Args:
        input: if it is nested, each sub-sequence is sliced, and the slices are sub-sequences.
        starts, ends: a row of positions for each sequence or sub-sequence; -1 ends the row. One of
            the two may be None, for the first row or the last.

    Example:
        tails = seq_slice_layer(input=words, starts=kmax_seq_score_layer(scores), ends=None)
    """
    name, parents = named(name, "seq_slice_layer"), layers_of([input])
    positions = layers_of([given for given in (starts, ends) if given is not None])
    layer = add_layer(
        name, "seq_slice", parents, starts=starts and starts.name, ends=ends and ends.name
    )
    layer.side_parents = positions
    return layer


def sub_nested_seq_layer(
    input: LayerOutput, selected_indices: LayerOutput, name: str | None = None
) -> LayerOutput:
    """The listed sub-sequences of each sample, in the listed order.

    Args:
        input: a nested sequence.
        selected_indices: a row of positions for each sample; -1 ends the row.

    Example:
        best = sub_nested_seq_layer(input=sentences, selected_indices=kmax_seq_score_layer(scores))
    """
    name, parents = named(name, "sub_nested_seq_layer"), layers_of([input])
    positions = layers_of([selected_indices])
    layer = add_layer(name, "sub_nested_seq", parents, selected_indices=selected_indices.name)
    layer.side_parents = positions
    return layer


def kmax_seq_score_layer(
    input: LayerOutput, name: str | None = None, beam_size: int = 1
) -> LayerOutput:
    """For each sequence or sub-sequence, a row with the positions of its highest scores.

    Args:
        input: a sequence of size 1.
        beam_size: how many, best first. A shorter sequence is filled up with -1.

    Example:
        best = kmax_seq_score_layer(input=scores, beam_size=3)
    """
    name, parents = named(name, "kmax_seq_score_layer"), layers_of([input])
    layer = add_layer(name, "kmax_seq_score", parents, beam_size=beam_size)
    layer.size = 1
    return layer
