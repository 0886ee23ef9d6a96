"""Losses for structured prediction: CRF, CTC, and cross entropy over a beam."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.errors import ConfigError

from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer, weighted_inputs
from .add_cost import add_cost, require_size, require_weight

__all__ = [
    "BeamInput",
    "crf_decoding_layer",
    "crf_layer",
    "cross_entropy_over_beam",
    "ctc_layer",
    "warp_ctc_layer",
]


def add_transitions(layer: LayerBuilder, size: int) -> None:
    tags = layer.set_size(size)
    if tags < 2:
        layer.fail(f"it needs at least 2 tags, but its size is {tags}")
    layer.require_size(0, tags)
    layer.add_weight(0, [tags + 2, tags])


def crf_layer(
    input: LayerOutput,
    label: LayerOutput,
    size: int | None = None,
    weight: LayerOutput | None = None,
    param_attr: ParamAttr | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A linear-chain CRF (Lafferty et al., 2001): -ln P(label) for each sequence.

    In a conditional random field, P is proportional to exp(start[first tag] + the input's scores +
    the transitions + end[last tag]).

    The parameter is [size + 2, size]: start, end, then the transitions from each tag.

    Args:
        input: a sequence of scores, a column for each tag.
        label: a sequence of tags, of the input's size and lengths.
        size: the number of tags; by default the input's size.
        weight: one number for each sequence, which scales its cost.
        param_attr: name the parameter to share it with `crf_decoding_layer`.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = crf_layer(input=scores, label=tags, param_attr=ParamAttr(name="transitions"))
    """
    name, scores = auto_name(name, "crf_layer"), weighted_inputs(as_layers([input]), param_attr)
    size = input.size if size is None else size
    cost = add_cost(name, "crf", [input, label], weight, layer_attr, scores, size=size, coeff=coeff)
    require_size(name, label, size)
    return cost


@layer_type("crf", "CRFLayer")
def declare_crf(
    name: str, size: int, inputs: Inputs, coeff: float = 1.0, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "crf", inputs, device=device, coeff=coeff)
    require_weight(layer, 2)
    add_transitions(layer, size)
    return layer


def crf_decoding_layer(
    input: LayerOutput,
    size: int,
    label: LayerOutput | None = None,
    param_attr: ParamAttr | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Viterbi decoding: the ids of the most probable tag sequence under a CRF. It trains nothing.

    Args:
        size: the number of tags.
        label: with it the layer has a value too, which is 1 at each wrong step and 0 elsewhere.
        param_attr: names the parameter of the `crf_layer`.

    Example:
        best = crf_decoding_layer(input=scores, size=9, param_attr=ParamAttr(name="transitions"))
    """
    name, scores = (
        auto_name(name, "crf_decoding_layer"),
        weighted_inputs(as_layers([input]), param_attr),
    )
    return add_cost(name, "crf_decoding", [input], label, layer_attr, scores, size=size)


@layer_type("crf_decoding", "CRFDecodingLayer")
def declare_crf_decoding(
    name: str, size: int, inputs: Inputs, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "crf_decoding", inputs, device=device)
    layer.require_inputs(1, 2)
    add_transitions(layer, size)
    return layer


def add_ctc(
    name: str,
    type: str,
    input: LayerOutput,
    label: LayerOutput,
    size: int | None,
    layer_attr: ExtraAttr | None,
    **arguments: Any,
) -> LayerOutput:
    symbols = as_layers([label])[0].size + 1
    if size not in (None, symbols):
        raise ConfigError(
            f"layer '{name}': size is {size}, but its label '{label.name}' and the blank "
            f"make {symbols}"
        )
    cost = add_cost(name, type, [input, label], None, layer_attr, size=symbols, **arguments)
    cost.size = symbols
    return cost


def ctc_layer(
    input: LayerOutput,
    label: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    norm_by_times: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Connectionist temporal classification (CTC; Graves et al., 2006).

    For each sequence it is -ln of the total probability of the alignments of its label. An
    alignment gives the label when repeats are merged and blanks then removed. A sequence that is
    too short for its label costs 0.

    Args:
        input: a sequence of probabilities, with the blank in the last column.
        label: a sequence of ids, with its own length.
        size: the label's size plus 1.
        norm_by_times: divides a sequence's gradient by its length.

    Example:
        cost = ctc_layer(input=probabilities, label=letters)
    """
    name = auto_name(name, "ctc_layer")
    return add_ctc(name, "ctc", input, label, size, layer_attr, norm_by_times=norm_by_times)


@layer_type("ctc", "CTCLayer")
def declare_ctc(
    name: str, size: int, inputs: Inputs, norm_by_times: bool = False, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "ctc", inputs, device=device, norm_by_times=norm_by_times)
    layer.require_inputs(2)
    layer.set_size(size)
    return layer


def warp_ctc_layer(
    input: LayerOutput,
    label: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    blank: int = 0,
    norm_by_times: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """CTC from logits: `ctc_layer` of softmax(input), with the blank in any column.

    Args:
        input: a sequence of logits with a linear activation, of the label's size plus 1.
        label, size: as for `ctc_layer`.
        blank: the blank's column, which labels must avoid.
        norm_by_times: divides a sequence's gradient by its length.

    Example:
        cost = warp_ctc_layer(input=logits, label=letters, blank=26)
    """
    name = auto_name(name, "warp_ctc_layer")
    return add_ctc(
        name, "warp_ctc", input, label, size, layer_attr, blank=blank, norm_by_times=norm_by_times
    )


@layer_type("warp_ctc", "WarpCTCLayer")
def declare_warp_ctc(
    name: str,
    size: int,
    inputs: Inputs,
    blank: int = 0,
    norm_by_times: bool = False,
    device: int | None = None,
) -> LayerBuilder:
    layer = LayerBuilder(name, "warp_ctc", inputs, device=device)
    layer.set(blank=blank, norm_by_times=norm_by_times)
    layer.require_inputs(2)
    layer.set_size(size)
    if (input := layer.input_layers[0]).active_type not in ("", "linear"):
        layer.fail(
            f"it applies softmax itself, so its input '{input.name}' must have a linear "
            f"activation, not {input.active_type}"
        )
    return layer


class BeamInput:
    """One expansion of the beam, for `cross_entropy_over_beam`.

    Args:
        candidate_scores: of size 1. For the first expansion it is a sequence. For a later one it is
            nested, with a sub-sequence for each candidate that the previous expansion selected.
        selected_candidates: the `kmax_seq_score_layer` of those scores.
        gold: the position of the correct candidate, among those that continue the correct path.

    Example:
        BeamInput(scores, kmax_seq_score_layer(input=scores, beam_size=3), gold=answer)
    """

    def __init__(
        self, candidate_scores: LayerOutput, selected_candidates: LayerOutput, gold: LayerOutput
    ) -> None:
        self.candidate_scores = candidate_scores
        self.selected_candidates = selected_candidates
        self.gold = gold


def cross_entropy_over_beam(
    input: BeamInput | Sequence[BeamInput], name: str | None = None
) -> LayerOutput:
    """A globally normalized loss over a beam search (Andor et al., 2016).

    It is -ln softmax(the scores of the paths in the beam)[the gold path]. A path's score is the sum
    of its candidates' scores. The paths end at the first expansion where the gold one falls out of
    the beam.

    Args:
        input: a `BeamInput` for each expansion.

    Example:
        cost = cross_entropy_over_beam(input=[sentence, start, end])
    """
    name, parents = auto_name(name, "cross_entropy_over_beam"), []
    for choice in as_list(input):
        if not isinstance(choice, BeamInput):
            raise ConfigError(f"layer '{name}': expected a BeamInput, but got {choice!r}")
        parents += as_layers([choice.candidate_scores, choice.selected_candidates, choice.gold])
    cost = add_layer(name, "cross_entropy_over_beam", parents)
    cost.size = 1
    return cost


@layer_type("cross_entropy_over_beam", "CrossEntropyOverBeamLayer")
def declare_cross_entropy_over_beam(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "cross_entropy_over_beam", inputs, **fields)
    if not layer.inputs or len(layer.inputs) % 3:
        layer.fail("it takes three inputs for each choice: scores, selected candidates and gold")
    for scores in range(0, len(layer.inputs), 3):
        layer.require_size(scores, 1)
    return layer
