"""Costs. Training lowers the sum of every cost layer in the config, over the rows of a batch."""

from collections.abc import Callable, Sequence

from paddle.config.fields import as_list
from paddle.errors import ConfigError

from ..activations import SoftmaxActivation
from ..attrs import ExtraAttr
from ..evaluators import classification_error_evaluator
from ..layer_base import LayerOutput, add_layer, device_of, layers_of, named

__all__ = ["classification_cost", "regression_cost", "square_error_cost"]

EvaluatorHelper = Callable[..., None]


def add_cost(
    name: str,
    type: str,
    inputs: list[LayerOutput | None],
    coeff: float,
    layer_attr: ExtraAttr | None,
) -> LayerOutput:
    """`inputs` are the prediction, the label and the weight, which may be None."""
    parents = layers_of(inputs if inputs[-1] is not None else inputs[:-1])
    layer = add_layer(name, type, parents, coeff=coeff, device=device_of(layer_attr, name))
    layer.layer_type = "cost"
    return layer


def classification_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    evaluator: EvaluatorHelper | Sequence[EvaluatorHelper] = classification_error_evaluator,
    layer_attr: ExtraAttr | None = None,
    coeff: float = 1.0,
) -> LayerOutput:
    """-ln(input[label]) for each row. It also declares an evaluator.

    Args:
        input: a layer with `SoftmaxActivation`.
        label: a data layer of ids.
        weight: a layer of size 1 that scales each row's cost.
        evaluator: an evaluator helper, or a list of them.
        coeff: scales the gradient, and not the reported cost.

    Example:
        cost = classification_cost(input=scores, label=data_layer(name="label", size=10))
    """
    name = named(name, "cost")
    cost = add_cost(name, "multi-class-cross-entropy", [input, label, weight], coeff, layer_attr)
    if not isinstance(input.activation, SoftmaxActivation):
        raise ConfigError(
            f"layer '{name}': its input '{input.name}' must have act=SoftmaxActivation()"
        )
    if label.layer_type != "data":
        raise ConfigError(f"layer '{name}': its label '{label.name}' must be a data layer")
    for declare in as_list(evaluator):
        if not callable(declare):
            raise ConfigError(
                f"layer '{name}': evaluator must be an evaluator helper or a list, not {declare!r}"
            )
        declare(name=declare.__name__, input=input, label=label, weight=weight)
    return cost


def square_error_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """sum((input - label)^2) for each row, with no factor of 1/2 and no mean.

    Args:
        weight: a layer of size 1 that scales each row's cost.
        coeff: scales the gradient, and not the reported cost.

    Example:
        cost = square_error_cost(input=guess, label=data_layer(name="price", size=1))
    """
    return add_cost(
        named(name, "square_error_cost"), "square_error", [input, label, weight], coeff, layer_attr
    )


regression_cost = square_error_cost
