"""Evaluators: metrics that are logged beside the cost. They return nothing."""

from collections.abc import Sequence
from typing import Any

from paddle.config.model import Evaluator

from .layer_base import LayerOutput, layers_of, named

__all__ = ["classification_error_evaluator", "evaluator_base"]


def evaluator_base(
    input: LayerOutput | Sequence[LayerOutput],
    type: str,
    label: LayerOutput | None = None,
    weight: LayerOutput | None = None,
    name: str | None = None,
    **fields: Any,
) -> None:
    """Declares an evaluator of any type. `fields` are those of `EvaluatorConfig`."""
    layers = layers_of(input) + layers_of([layer for layer in (label, weight) if layer is not None])
    Evaluator(named(name, type), type, [layer.name for layer in layers], **fields)


def classification_error_evaluator(
    input: LayerOutput,
    label: LayerOutput,
    name: str | None = None,
    weight: LayerOutput | None = None,
    top_k: int | None = None,
    threshold: float | None = None,
) -> None:
    """The weighted share of rows whose label is not among the `top_k` (1) largest scores.

    Example:
        classification_error_evaluator(input=scores, label=label, top_k=5)
    """
    name = named(name, "classification_error_evaluator")
    evaluator_base(
        input,
        "classification_error",
        label,
        weight,
        name,
        top_k=top_k,
        classification_threshold=threshold,
    )
