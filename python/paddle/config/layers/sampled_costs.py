"""Costs over many classes that score only a few: hsigmoid and nce."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import positive
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.layers.costs import require_weight


def add_tables(layer: LayerDraft, features: int, rows: int, bias: bool | Bias) -> None:
    for index, source in enumerate(layer.sources[:features]):
        layer.add_weight(index, [rows, source.size])
    layer.add_class_bias(bias, rows)


@layer_type("hsigmoid", "HierarchicalSigmoidLayer")
def hsigmoid(
    name: str, num_classes: int, inputs: Inputs, device: int | None = None, bias: bool | Bias = True
) -> LayerDraft:
    layer = LayerDraft(name, "hsigmoid", inputs, device=device, size=1, num_classes=num_classes)
    layer.require_inputs(2, math.inf)
    if layer.config.num_classes < 2:
        layer.fail(f"num_classes is {num_classes}; a tree needs at least 2")
    add_tables(layer, len(layer.inputs) - 1, layer.config.num_classes - 1, bias)
    return layer


def count_features(layer: LayerDraft) -> int:
    """For `Layer`, which is not told: a weight is a data layer of size 1 after a data layer."""
    *others, label, weight = layer.sources
    has_weight = others and label.type == weight.type == "data" and weight.size == 1
    return len(others) if has_weight else len(others) + 1


@layer_type("nce", "NCELayer")
def nce(
    name: str,
    num_classes: int,
    inputs: Inputs,
    num_neg_samples: int = 10,
    neg_sampling_dist: Sequence[float] | None = None,
    bias: bool | Bias = True,
    features: int | None = None,
    **fields: Any,
) -> LayerDraft:
    """The inputs are `features` feature layers, the label, and perhaps a weight."""
    layer = LayerDraft(name, "nce", inputs, size=1, **fields)
    layer.require_inputs(2, math.inf)
    classes = positive(num_classes, f"layer '{name}': num_classes")
    layer.set(
        num_classes=classes,
        num_neg_samples=positive(num_neg_samples, f"layer '{name}': num_neg_samples"),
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
    add_tables(layer, features, classes, bias)
    return layer
