"""Losses for classification."""

from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.layer import LAYER_TYPES, Inputs, LayerBuilder, layer_type, warn
from paddle.config.no_effect import no_effect
from paddle.config.state import current
from paddle.errors import ConfigError

from ...activations import SigmoidActivation, SoftmaxActivation
from ...attrs import ExtraAttr
from ...evaluators import auc_evaluator, classification_error_evaluator, precision_recall_evaluator
from ...layer_output import LayerOutput, auto_name
from .add_cost import (
    add_cost,
    add_cost_of_type,
    declare_row_cost,
    require_data_layer,
    require_weight,
)

__all__ = [
    "classification_cost",
    "cross_entropy",
    "cross_entropy_with_selfnorm",
    "huber_classification_cost",
    "huber_cost",
    "multi_binary_label_cross_entropy",
]

EvaluatorHelper = Callable[..., None]


def is_other_evaluator(helper: EvaluatorHelper) -> bool:
    """Whether it is a built-in evaluator that does not suit a classifier. A user's own may."""
    fitting = (classification_error_evaluator, auc_evaluator, precision_recall_evaluator)
    return helper not in fitting and helper.__module__ == classification_error_evaluator.__module__


def check_pretrained_head(input: LayerOutput, label: LayerOutput) -> None:
    networks = [each for model in current().model.pretrained for each in model.networks]
    network = next((each for each in networks if each.output_layer == input.full_name), None)
    if network is None:
        return
    advice = f"give it num_classes={label.size}, the size of '{label.name}'"
    if not network.num_classes and not isinstance(input.activation, SoftmaxActivation):
        raise ConfigError(f"pretrained layer '{input.name}' has no softmax head; {advice}")
    if 0 < network.num_classes < label.size:
        raise ConfigError(f"pretrained layer '{input.name}' has too few classes; {advice}")


def classification_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    evaluator: EvaluatorHelper | Sequence[EvaluatorHelper] = classification_error_evaluator,
    layer_attr: ExtraAttr | None = None,
    coeff: float = 1.0,
    *,
    top_k: int | None = None,
    cost: str = "multi-class-cross-entropy",
) -> LayerOutput:
    """The cross entropy of a softmax, -ln(input[label]), with an evaluator of the same layers.

    Args:
        input: a layer with `SoftmaxActivation`.
        label: a data layer of ids.
        weight: a layer of size 1 that scales each row's cost.
        evaluator: `classification_error_evaluator`, `auc_evaluator` or
            `precision_recall_evaluator`, or a list of them.
        coeff: scales the gradient, but not the reported cost.
        top_k: passed to `classification_error_evaluator`.
        cost: the type of the cost layer, as v1's 0.8 let a config choose it.

    Example:
        cost = classification_cost(input=scores, label=data_layer(name="label", size=10))
    """
    name = auto_name(name, "cost")
    layer = add_cost_of_type(name, cost, [input, label], weight, layer_attr, coeff)
    if cost == "multi-class-cross-entropy":
        check_pretrained_head(input, label)
    if cost == "multi-class-cross-entropy" and not isinstance(input.activation, SoftmaxActivation):
        raise ConfigError(
            f"layer '{name}': its input '{input.name}' must have act=SoftmaxActivation()"
        )
    require_data_layer(name, label)
    if top_k and classification_error_evaluator not in as_list(evaluator):
        no_effect("top_k", f"on layer '{name}' without classification_error_evaluator")
    for declare in as_list(evaluator):
        if not callable(declare) or is_other_evaluator(declare):
            raise ConfigError(
                f"layer '{name}': evaluator must be classification_error_evaluator, auc_evaluator, "
                f"precision_recall_evaluator or a list, not {getattr(declare, '__name__', declare)}"
            )
        extra = {"top_k": top_k} if declare is classification_error_evaluator else {}
        declare(name=declare.__name__, input=input, label=label, weight=weight, **extra)
    return layer


def cross_entropy(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    coeff: float = 1.0,
    weight: LayerOutput | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The cross entropy -ln(input[label]) of each row, whether or not the row sums to 1.

    Args:
        label: ids.
        coeff: scales the gradient, but not the reported cost.
        weight: a layer of size 1 that scales each row's cost.

    Example:
        cost = cross_entropy(input=probabilities, label=label)
    """
    name = auto_name(name, "cross_entropy")
    return add_cost(
        name, "multi-class-cross-entropy", [input, label], weight, layer_attr, coeff=coeff
    )


declare_row_cost("multi-class-cross-entropy")


def cross_entropy_with_selfnorm(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    coeff: float = 1.0,
    softmax_selfnorm_alpha: float = 0.1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Self-normalizing cross entropy (Devlin et al., 2014).

    For each row it is -ln(input[label] / Z) + alpha ln(Z)^2, where Z is the row's sum.

    It teaches a model to keep Z near 1, so that prediction can do without the sum.

    Args:
        input: positive scores, usually from `ExpActivation`.
        label: ids.
        coeff: scales the gradient, but not the reported cost.
        softmax_selfnorm_alpha: alpha.

    Example:
        cost = cross_entropy_with_selfnorm(input=scores, label=next_word)
    """
    return add_cost(
        auto_name(name, "cross_entropy_with_selfnorm"),
        "multi_class_cross_entropy_with_selfnorm",
        [input, label],
        None,
        layer_attr,
        coeff=coeff,
        softmax_selfnorm_alpha=softmax_selfnorm_alpha,
    )


@layer_type("multi_class_cross_entropy_with_selfnorm", "MultiClassCrossEntropySelfNormCostLayer")
def declare_selfnorm_cost(
    name: str, inputs: Inputs, softmax_selfnorm_alpha: float = 0.1, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "multi_class_cross_entropy_with_selfnorm", inputs, **fields)
    layer.set(softmax_selfnorm_alpha=softmax_selfnorm_alpha)
    require_weight(layer, 2)
    return layer


def multi_binary_label_cross_entropy(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Binary cross entropy, for multi-label classification.

    For each row it sums -ln(p) over the label's columns, and -ln(1 - p) over the others.

    Args:
        input: the probabilities p, usually from `SigmoidActivation`.
        label: an id, a sparse vector, or a dense one whose columns count if they are above 0.5.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = multi_binary_label_cross_entropy(input=probabilities, label=tags)
    """
    type = "multi_binary_label_cross_entropy"
    cost = add_cost(auto_name(name, type), type, [input, label], None, layer_attr, coeff=coeff)
    if not isinstance(input.activation, SigmoidActivation):
        warn(cost.name, f"it needs probabilities, but '{input.name}' has no sigmoid activation")
    return cost


declare_row_cost("multi_binary_label_cross_entropy")
declare_row_cost("soft_binary_class_cross_entropy")


def huber_classification_cost(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The modified Huber loss, for binary classification.

    With the margin m = input * (2 * label - 1), it is -4m below -1, (1 - m)^2 up to 1, and then 0.

    Args:
        input: a score of size 1.
        label: the id 0 or 1.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = huber_classification_cost(input=score, label=clicked)
    """
    name = auto_name(name, "huber_classification_cost")
    return add_cost(name, "huber_classification", [input, label], None, layer_attr, coeff=coeff)


huber_cost = huber_classification_cost  # Its name up to 0.10.
declare_row_cost("huber_classification", scalars=1)
LAYER_TYPES["huber"] = LAYER_TYPES["huber_classification"]  # Its name up to 0.10.
