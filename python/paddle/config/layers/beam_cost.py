"""The cost of several choices in a row, normalized over a beam."""

from typing import Any

from paddle.config.layer import Inputs, LayerDraft, layer_type


@layer_type("cross_entropy_over_beam", "CrossEntropyOverBeamLayer")
def cross_entropy_over_beam(name: str, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "cross_entropy_over_beam", inputs, **fields)
    if not layer.inputs or len(layer.inputs) % 3:
        layer.fail("it takes three inputs for each choice: scores, selected candidates and gold")
    for scores in range(0, len(layer.inputs), 3):
        layer.require_size(scores, 1)
    return layer
