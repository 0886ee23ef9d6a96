"""Costs for very many classes, whose work for a row does not grow with their number."""

from collections.abc import Sequence

from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..activations import BaseActivation, SigmoidActivation
from ..attrs import ExtraAttr
from ..cost_base import add_cost, require_data_layer
from ..layer_base import (
    BiasAttr,
    LayerOutput,
    Layers,
    ParamAttrs,
    bias_of,
    layers_of,
    named,
    weighted,
)

__all__ = ["hsigmoid", "nce_layer"]


def count_classes(name: str, label: LayerOutput, num_classes: int | None) -> int:
    require_data_layer(name, layers_of([label])[0])
    return label.size if num_classes is None else num_classes


def hsigmoid(
    input: Layers,
    label: LayerOutput,
    num_classes: int | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttrs = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The logistic losses of the turns that lead to each row's label in a binary tree of classes.

    Node n turns right with probability sigmoid(bias[n] + the sum of W_i[n] . x_i).

    Args:
        input: one dense layer or several, each with a weight of [num_classes - 1, its size].
        label: a data layer of ids.
        num_classes: more than 2; the label's size by default.
        param_attr: with `sparse_update=True`, a batch updates only the nodes that it visits.

    Example:
        cost = hsigmoid(input=context, label=data_layer(name="word", size=100000))
    """
    name, features = named(name, "hsigmoid"), layers_of(input)
    classes = count_classes(name, label, num_classes)
    cost = add_cost(
        name,
        "hsigmoid",
        [*features, label],
        None,
        layer_attr,
        weighted(features, param_attr),
        num_classes=classes,
        bias=bias_of(bias_attr, by_default=True),
    )
    if classes <= 2:
        raise ConfigError(f"layer '{name}': num_classes is {classes}; it must be more than 2")
    return cost


def nce_layer(
    input: Layers,
    label: LayerOutput,
    num_classes: int | None = None,
    param_attr: ParamAttrs = None,
    weight: LayerOutput | None = None,
    num_neg_samples: int = 10,
    neg_distribution: Sequence[float] | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
    *,
    act: BaseActivation | None = None,
) -> LayerOutput:
    """Noise-contrastive estimation: ln(1 + B / o) for each true class of a row, and ln(1 + o / B)
    for each class that it draws as noise. Testing draws too.

    For class c, o = sigmoid(bias[c] + the sum of W_i[c] . x_i), and B = num_neg_samples times its
    probability as noise.

    Args:
        input: one dense layer or several, each with a weight of [num_classes, its size].
        label: a data layer of ids, or a sparse one for several true classes in a row.
        num_classes: the label's size by default.
        param_attr: with `sparse_update=True`, a batch updates only the classes that it scores.
        weight: a data layer of size 1 that scales each row's cost.
        neg_distribution: each class's probability as noise; uniform by default.
        act: only a sigmoid; 0.10 had it.

    Example:
        cost = nce_layer(input=context, label=word, num_neg_samples=25)
    """
    name, features = named(name, "nce_layer"), layers_of(input)
    if act is not None and not isinstance(act, SigmoidActivation):
        no_effect("act", f"on layer '{name}', which always takes the sigmoid")
    cost = add_cost(
        name,
        "nce",
        [*features, label],
        weight,
        layer_attr,
        weighted(features, param_attr),
        act=SigmoidActivation(),
        features=len(features),
        num_classes=count_classes(name, label, num_classes),
        num_neg_samples=num_neg_samples,
        neg_sampling_dist=neg_distribution,
        bias=bias_of(bias_attr, by_default=True),
    )
    if weight is not None:
        require_data_layer(name, weight, "weight")
    return cost
