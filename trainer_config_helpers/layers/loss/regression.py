"""Losses for regression, and any layer as a loss."""

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, auto_name
from .add_cost import add_cost, add_cost_of_type, declare_row_cost

__all__ = [
    "huber_regression_cost",
    "mse_cost",
    "regression_cost",
    "smooth_l1_cost",
    "square_error_cost",
    "sum_cost",
]


def square_error_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The squared error sum((input - label)^2) of each row, with no factor of 1/2 and no mean.

    Args:
        label: the targets, of the input's size.
        weight: a layer of size 1 that scales each row's cost.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = square_error_cost(input=guess, label=data_layer(name="price", size=1))
    """
    return regression_cost(input, label, weight, name, coeff, layer_attr)


def regression_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
    *,
    cost: str = "square_error",
) -> LayerOutput:
    """`square_error_cost` under its name in v1's 0.8 and 0.9.

    Args:
        label, weight, coeff: as for `square_error_cost`.
        cost: the type of the cost layer, as v1's 0.8 let a config choose it.

    Example:
        cost = regression_cost(input=guess, label=price)
    """
    name = auto_name(name, "square_error_cost")
    return add_cost_of_type(name, cost, [input, label], weight, layer_attr, coeff)


def mse_cost(
    input: LayerOutput,
    label: LayerOutput,
    weight: LayerOutput | None = None,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """`square_error_cost` under its name in v1's 0.10. Despite the name it is a sum, not a mean.

    Args:
        label, weight, coeff: as for `square_error_cost`.

    Example:
        cost = mse_cost(input=guess, label=price)
    """
    return square_error_cost(input, label, weight, auto_name(name, "mse_cost"), coeff, layer_attr)


declare_row_cost("square_error")


def smooth_l1_cost(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The smooth L1 loss (Girshick, 2015), summed over each row.

    With d = |input - label|, it is d^2 / 2 below 1, and d - 1/2 beyond.

    Args:
        label: the targets, of the input's size.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = smooth_l1_cost(input=box, label=true_box)
    """
    name = auto_name(name, "smooth_l1_cost")
    return add_cost(name, "smooth_l1", [input, label], None, layer_attr, coeff=coeff)


declare_row_cost("smooth_l1", equal_sizes=True)


def huber_regression_cost(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    delta: float = 1.0,
    coeff: float = 1.0,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The Huber loss, summed over each row.

    With d = |input - label|, it is d^2 / 2 up to `delta`, and delta * (d - delta / 2) beyond.

    Args:
        label: the targets, of the input's size.
        delta: where the loss turns from quadratic to linear.
        coeff: scales the gradient, but not the reported cost.

    Example:
        cost = huber_regression_cost(input=guess, label=price, delta=0.5)
    """
    name = auto_name(name, "huber_regression_cost")
    return add_cost(
        name, "huber_regression", [input, label], None, layer_attr, delta=delta, coeff=coeff
    )


@layer_type("huber_regression", "HuberRegressionLoss")
def declare_huber_regression(
    name: str, inputs: Inputs, delta: float = 1.0, coeff: float = 1.0, device: int | None = None
) -> LayerBuilder:
    layer = LayerBuilder(name, "huber_regression", inputs, device=device, size=1)
    layer.set(delta=delta, coeff=coeff)
    layer.require_inputs(2)
    return layer


def sum_cost(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Makes any layer a loss: the sum of each of its rows.

    Example:
        cost = sum_cost(input=divergence)
    """
    return add_cost(auto_name(name, "sum_cost"), "sum_cost", [input], None, layer_attr)


@layer_type("sum_cost")
def declare_sum_cost(
    name: str, inputs: Inputs, device: int | None = None, coeff: float = 1.0
) -> LayerBuilder:
    layer = LayerBuilder(name, "sum_cost", inputs, device=device, size=1, coeff=coeff)
    layer.require_inputs(1)
    return layer
