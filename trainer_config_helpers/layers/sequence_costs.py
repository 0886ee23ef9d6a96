"""Costs of whole sequences: ranked lists, tag sequences and unaligned transcripts."""

from typing import Any

from paddle.errors import ConfigError

from ..attrs import ExtraAttr, ParamAttr
from ..cost_base import add_cost, require_size
from ..layer_base import LayerOutput, layers_of, named, weighted

__all__ = ["crf_decoding_layer", "crf_layer", "ctc_layer", "lambda_cost", "warp_ctc_layer"]


def lambda_cost(
    input: LayerOutput,
    score: LayerOutput,
    name: str | None = None,
    NDCG_num: int = 5,
    max_sort_size: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """LambdaRank over each sequence. Every row reports its list's NDCG, so this cost should rise.

    NDCG is the sum of (2^grade - 1) / ln(rank + 2) over the first ranks, over the best such sum.

    Args:
        input: the model's scores, a sequence of size 1.
        score: the true grades, likewise. A list needs a positive one.
        NDCG_num: how many ranks count. No list may be shorter.
        max_sort_size: only pairs with an item among this many best get a gradient; -1 for all.

    Example:
        cost = lambda_cost(input=scores, score=grades, NDCG_num=8)
    """
    return add_cost(
        named(name, "lambda_cost"),
        "lambda_cost",
        [input, score],
        None,
        layer_attr,
        NDCG_num=NDCG_num,
        max_sort_size=max_sort_size,
    )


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
    """For each sequence, -ln P(label) under a linear-chain conditional random field.

    P is proportional to exp(start[first tag] + the input's scores + the transitions + end[last
    tag]). The parameter is [size + 2, size]: start, end, then the transitions from each tag.

    Args:
        input: a sequence of scores, a column for each tag.
        label: a sequence of tags, of the input's size and lengths.
        weight: one number for each sequence, which scales its cost.
        param_attr: name the parameter to share it with `crf_decoding_layer`.
        coeff: scales the gradient, and not the reported cost.

    Example:
        cost = crf_layer(input=scores, label=tags, param_attr=ParamAttr(name="transitions"))
    """
    name, scores = named(name, "crf_layer"), weighted(layers_of([input]), param_attr)
    size = input.size if size is None else size
    cost = add_cost(name, "crf", [input, label], weight, layer_attr, scores, size=size, coeff=coeff)
    require_size(name, label, size)
    return cost


def crf_decoding_layer(
    input: LayerOutput,
    size: int,
    label: LayerOutput | None = None,
    param_attr: ParamAttr | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The ids of the most probable tag sequence under `crf_layer`'s model. It trains nothing.

    Args:
        size: the number of tags.
        label: with it the layer has a value too, which is 1 at each wrong step and 0 elsewhere.
        param_attr: names the parameter of the `crf_layer`.

    Example:
        best = crf_decoding_layer(input=scores, size=9, param_attr=ParamAttr(name="transitions"))
    """
    name, scores = named(name, "crf_decoding_layer"), weighted(layers_of([input]), param_attr)
    return add_cost(name, "crf_decoding", [input], label, layer_attr, scores, size=size)


def add_ctc(
    name: str,
    type: str,
    input: LayerOutput,
    label: LayerOutput,
    size: int | None,
    layer_attr: ExtraAttr | None,
    **arguments: Any,
) -> LayerOutput:
    symbols = layers_of([label])[0].size + 1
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
    """For each sequence, -ln of the total probability of the paths that spell its label.

    A path spells what is left when repeats are merged and blanks then removed. A sequence that is
    too short for its label costs 0.

    Args:
        input: a sequence of probabilities, with the blank in the last column.
        label: a sequence of ids, with its own length.
        size: the label's size plus 1.
        norm_by_times: divides a sequence's gradient by its length.

    Example:
        cost = ctc_layer(input=probabilities, label=letters)
    """
    name = named(name, "ctc_layer")
    return add_ctc(name, "ctc", input, label, size, layer_attr, norm_by_times=norm_by_times)


def warp_ctc_layer(
    input: LayerOutput,
    label: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    blank: int = 0,
    norm_by_times: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """`ctc_layer` of softmax(input), with the blank in any column.

    Args:
        input: a sequence of logits with a linear activation, of the label's size plus 1.
        blank: the blank's column, which labels must avoid.
        norm_by_times: divides a sequence's gradient by its length.

    Example:
        cost = warp_ctc_layer(input=logits, label=letters, blank=26)
    """
    name = named(name, "warp_ctc_layer")
    return add_ctc(
        name, "warp_ctc", input, label, size, layer_attr, blank=blank, norm_by_times=norm_by_times
    )
