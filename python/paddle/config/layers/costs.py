"""Costs that compare each row of a prediction with a label, and may take a weight."""

from paddle.config.layer import Inputs, LayerDraft, layer_type

WEIGHT = 2


def define_row_cost(type: str) -> None:
    @layer_type(type)
    def row_cost(
        name: str, inputs: Inputs, device: int | None = None, coeff: float = 1.0
    ) -> LayerDraft:
        layer = LayerDraft(name, type, inputs, device=device, size=1, coeff=coeff)
        layer.require_inputs(2, 3)
        if len(layer.inputs) > WEIGHT:
            layer.require_size(WEIGHT, 1)
        return layer


define_row_cost("multi-class-cross-entropy")
define_row_cost("square_error")
