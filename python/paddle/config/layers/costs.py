"""Costs that compare each row of a prediction with a label, and the validation layers."""

from typing import Any

from paddle.config.layer import LAYER_TYPES, Inputs, LayerDraft, layer_type


def require_weight(layer: LayerDraft, index: int) -> None:
    """The layer has `index` inputs, and perhaps a weight after them."""
    layer.require_inputs(index, index + 1)
    if len(layer.inputs) > index:
        layer.require_size(index, 1)


def define_row_cost(
    type: str, weight: int = 2, scalars: int = 0, equal_sizes: bool = False
) -> None:
    """`weight` is that input's place, and the first `scalars` inputs must have size 1."""

    @layer_type(type)
    def row_cost(
        name: str, inputs: Inputs, device: int | None = None, coeff: float = 1.0
    ) -> LayerDraft:
        layer = LayerDraft(name, type, inputs, device=device, size=1, coeff=coeff)
        require_weight(layer, weight)
        for index in range(scalars):
            layer.require_size(index, 1)
        if equal_sizes:
            layer.require_equal_sizes(0, 1)
        return layer


define_row_cost("multi-class-cross-entropy")
define_row_cost("multi_binary_label_cross_entropy")
define_row_cost("soft_binary_class_cross_entropy")
define_row_cost("square_error")
define_row_cost("smooth_l1", equal_sizes=True)
define_row_cost("huber_classification", scalars=1)
define_row_cost("rank-cost", weight=3, scalars=2)
define_row_cost("auc-validation")
define_row_cost("pnpair-validation", weight=3)
LAYER_TYPES["huber"] = LAYER_TYPES["huber_classification"]  # Its name up to 0.10.


@layer_type("multi_class_cross_entropy_with_selfnorm", "MultiClassCrossEntropySelfNormCostLayer")
def self_normalized(
    name: str, inputs: Inputs, softmax_selfnorm_alpha: float = 0.1, **fields: Any
) -> LayerDraft:
    layer = LayerDraft(name, "multi_class_cross_entropy_with_selfnorm", inputs, **fields)
    layer.set(softmax_selfnorm_alpha=softmax_selfnorm_alpha)
    require_weight(layer, 2)
    return layer


@layer_type("huber_regression", "HuberRegressionLoss")
def huber_regression(
    name: str, inputs: Inputs, delta: float = 1.0, coeff: float = 1.0, device: int | None = None
) -> LayerDraft:
    layer = LayerDraft(name, "huber_regression", inputs, device=device, size=1)
    layer.set(delta=delta, coeff=coeff)
    layer.require_inputs(2)
    return layer


@layer_type("sum_cost")
def sum_cost(
    name: str, inputs: Inputs, device: int | None = None, coeff: float = 1.0
) -> LayerDraft:
    layer = LayerDraft(name, "sum_cost", inputs, device=device, size=1, coeff=coeff)
    layer.require_inputs(1)
    return layer
