"""Losses for very many classes. They replace a softmax, and score only a few classes for a row."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ...activations import BaseActivation, SigmoidActivation
from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name
from ..add_layer import BiasAttr, ParamAttrs, make_bias, weighted_inputs
from .add_cost import add_cost, require_data_layer, require_weight

__all__ = ["hsigmoid", "nce_layer"]


def count_classes(name: str, label: LayerOutput, num_classes: int | None) -> int:
    require_data_layer(name, as_layers([label])[0])
    return label.size if num_classes is None else num_classes


def add_class_weights(layer: LayerBuilder, features: int, rows: int, bias: bool | Bias) -> None:
    """A weight of [rows, input size] for each of the first `features` inputs, and the bias."""
    for index, input in enumerate(layer.input_layers[:features]):
        layer.add_weight(index, [rows, input.size])
    layer.add_class_bias(bias, rows)


def hsigmoid(
    input: Layers,
    label: LayerOutput,
    num_classes: int | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttrs = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Hierarchical softmax (Morin and Bengio, 2005) over a binary tree of the classes.

    The cost is the sum of the logistic losses of the nodes on the path to the label.

    Node n turns right with probability sigmoid(bias[n] + the sum of dot(W_i[n], x_i)).

    Args:
        input: one dense layer or several, each with a weight of [num_classes - 1, its size].
        label: a data layer of ids.
        num_classes: more than 2; the label's size by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        param_attr: with `sparse_update=True`, a batch updates only the nodes that it visits.

    Example:
        cost = hsigmoid(input=context, label=data_layer(name="word", size=100000))
    """
    name, features = auto_name(name, "hsigmoid"), as_layers(input)
    classes = count_classes(name, label, num_classes)
    cost = add_cost(
        name,
        "hsigmoid",
        [*features, label],
        None,
        layer_attr,
        weighted_inputs(features, param_attr),
        num_classes=classes,
        bias=make_bias(bias_attr, by_default=True),
    )
    if classes <= 2:
        raise ConfigError(f"layer '{name}': num_classes is {classes}; it must be more than 2")
    return cost


@layer_type("hsigmoid", "HierarchicalSigmoidLayer")
def declare_hsigmoid(
    name: str, num_classes: int, inputs: Inputs, device: int | None = None, bias: bool | Bias = True
) -> LayerBuilder:
    layer = LayerBuilder(name, "hsigmoid", inputs, device=device, size=1, num_classes=num_classes)
    layer.require_inputs(2, math.inf)
    if layer.config.num_classes < 2:
        layer.fail(f"num_classes is {num_classes}; a tree needs at least 2")
    add_class_weights(layer, len(layer.inputs) - 1, layer.config.num_classes - 1, bias)
    return layer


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
    """Noise-contrastive estimation (NCE; Gutmann and Hyvärinen, 2010).

    The cost is ln(1 + B / o) for each true class of a row, plus ln(1 + o / B) for each negative
    sample. Testing draws negative samples too.

    For class c, o = sigmoid(bias[c] + the sum of dot(W_i[c], x_i)), and B = num_neg_samples times
    its probability as noise.

    Args:
        input: one dense layer or several, each with a weight of [num_classes, its size].
        label: a data layer of ids, or a sparse one for several true classes in a row.
        num_classes: the label's size by default.
        param_attr: with `sparse_update=True`, a batch updates only the classes that it scores.
        weight: a data layer of size 1 that scales each row's cost.
        num_neg_samples: the negative samples drawn for each row.
        neg_distribution: each class's probability as noise; uniform by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        act: must be a sigmoid; accepted for configs of v1's 0.10.

    Example:
        cost = nce_layer(input=context, label=word, num_neg_samples=25)
    """
    name, features = auto_name(name, "nce_layer"), as_layers(input)
    if act is not None and not isinstance(act, SigmoidActivation):
        no_effect("act", f"on layer '{name}', which always takes the sigmoid")
    cost = add_cost(
        name,
        "nce",
        [*features, label],
        weight,
        layer_attr,
        weighted_inputs(features, param_attr),
        act=SigmoidActivation(),
        features=len(features),
        num_classes=count_classes(name, label, num_classes),
        num_neg_samples=num_neg_samples,
        neg_sampling_dist=neg_distribution,
        bias=make_bias(bias_attr, by_default=True),
    )
    if weight is not None:
        require_data_layer(name, weight, "weight")
    return cost


def count_features(layer: LayerBuilder) -> int:
    """Guesses how many inputs are features, which a call of `Layer` does not say.

    The last input is a weight if it is a data layer of size 1 and follows another data layer.
    """
    *others, label, weight = layer.input_layers
    has_weight = others and label.type == weight.type == "data" and weight.size == 1
    return len(others) if has_weight else len(others) + 1


@layer_type("nce", "NCELayer")
def declare_nce(
    name: str,
    num_classes: int,
    inputs: Inputs,
    num_neg_samples: int = 10,
    neg_sampling_dist: Sequence[float] | None = None,
    bias: bool | Bias = True,
    features: int | None = None,
    **fields: Any,
) -> LayerBuilder:
    """The inputs are `features` feature layers, the label, and perhaps a weight."""
    layer = LayerBuilder(name, "nce", inputs, size=1, **fields)
    layer.require_inputs(2, math.inf)
    classes = positive_int(num_classes, f"layer '{name}': num_classes")
    layer.set(
        num_classes=classes,
        num_neg_samples=positive_int(num_neg_samples, f"layer '{name}': num_neg_samples"),
        neg_sampling_dist=neg_sampling_dist,
    )
    if neg_sampling_dist is not None:
        noise = layer.config.neg_sampling_dist
        if len(noise) != classes:
            layer.fail(f"its noise distribution has {len(noise)} entries for {classes} classes")
        if min(noise) < 0 or abs(sum(noise) - 1) > 1e-5:
            layer.fail(
                "its noise distribution must sum to 1 with no negative entry, but the sum is "
                f"{sum(noise):g} and the least entry {min(noise):g}"
            )
    features = features or count_features(layer)
    require_weight(layer, features + 1)
    add_class_weights(layer, features, classes, bias)
    return layer
