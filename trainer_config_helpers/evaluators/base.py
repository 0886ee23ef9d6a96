"""`evaluator_base`, through which every evaluator is declared."""

from collections.abc import Sequence
from typing import Any

from paddle.config.model import Evaluator

from ..layer_base import LayerOutput, Layers, layers_of, named

__all__ = ["evaluator_base"]


def evaluator_base(
    input: Layers,
    type: str,
    label: LayerOutput | None = None,
    weight: LayerOutput | None = None,
    name: str | None = None,
    chunk_scheme: str | None = None,
    num_chunk_types: int | None = None,
    classification_threshold: float | None = None,
    positive_label: int | None = None,
    dict_file: str | None = None,
    result_file: str | None = None,
    num_results: int | None = None,
    delimited: bool | None = None,
    top_k: int | None = None,
    excluded_chunk_types: Sequence[int] | None = None,
    overlap_threshold: float | None = None,
    background_id: int | None = None,
    evaluate_difficult: bool | None = None,
    ap_type: str | None = None,
) -> None:
    """Declares an evaluator of any type, over the inputs, the label and the weight.

    The arguments after `name` set the fields of `EvaluatorConfig` that have their names.

    Example:
        evaluator_base(name="auc", type="rankauc", input=scores, label=clicks, weight=views)
    """
    fields: dict[str, Any] = dict(locals())
    for other in ("input", "type", "label", "weight", "name"):
        del fields[other]
    layers = layers_of(input) + layers_of([layer for layer in (label, weight) if layer is not None])
    Evaluator(named(name, type), type, [layer.name for layer in layers], **fields)
