"""Losses for learning to rank."""

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, auto_name
from .add_cost import add_cost, declare_row_cost, require_size

__all__ = ["lambda_cost", "rank_cost"]


def rank_cost(
    left: LayerOutput,
    right: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The pairwise loss of RankNet (Burges et al., 2005).

    With d = left - right, it is ln(1 + e^d) - label * d.

    Args:
        left, right: the scores of a pair's two items, each of size 1.
        label: the probability that `left` ranks higher, or the id 0 or 1.
        weight: scales each pair's cost.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = rank_cost(left=score(a), right=score(b), label=a_is_better)
    """
    name = auto_name(name, "rank_cost")
    cost = add_cost(name, "rank-cost", [left, right, label], weight, layer_attr, coeff=coeff)
    require_size(name, label, 1)
    return cost


declare_row_cost("rank-cost", weight=3, scalars=2)


def lambda_cost(
    input: LayerOutput,
    score: LayerOutput,
    name: str | None = None,
    NDCG_num: int = 5,
    max_sort_size: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """LambdaRank (Burges et al., 2006), where each sequence is a ranked list.

    Every row reports its list's NDCG, so this cost should rise. NDCG is the sum of (2^grade - 1) /
    ln(rank + 2) over the top ranks, divided by that of the ideal order.

    Args:
        input: the model's scores, a sequence of size 1.
        score: the true relevance grades, in the same shape. Each list needs a positive one.
        NDCG_num: how many ranks count. No list may be shorter.
        max_sort_size: only pairs with an item among this many best get a gradient; -1 for all.

    Example:
        cost = lambda_cost(input=scores, score=grades, NDCG_num=8)
    """
    return add_cost(
        auto_name(name, "lambda_cost"),
        "lambda_cost",
        [input, score],
        None,
        layer_attr,
        NDCG_num=NDCG_num,
        max_sort_size=max_sort_size,
    )


@layer_type("lambda_cost", "LambdaCost")
def declare_lambda_cost(
    name: str, inputs: Inputs, NDCG_num: int = 5, max_sort_size: int = -1, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "lambda_cost", inputs, device=device, size=1)
    layer.set(NDCG_num=NDCG_num, max_sort_size=max_sort_size)
    layer.require_inputs(2)
    layer.require_size(1, 1)
    if max_sort_size != -1 and max_sort_size < NDCG_num:
        layer.fail(
            f"max_sort_size is {max_sort_size}; it must be -1 or at least NDCG_num, {NDCG_num}"
        )
    return layer


declare_row_cost("auc-validation")
declare_row_cost("pnpair-validation", weight=3)
