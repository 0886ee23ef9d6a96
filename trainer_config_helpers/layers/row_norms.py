"""Layers that measure rows, or divide them by a measure. None adds an epsilon."""

from ..attrs import ExtraAttr
from ..layer_base import LayerOutput, add_layer, layers_of, named

__all__ = ["cos_sim", "l2_distance_layer", "row_l2_norm_layer", "sum_to_one_norm_layer"]


def sum_to_one_norm_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """input / sum(input), for each row.

    Args:
        input: each row must have a positive sum.

    Example:
        shares = sum_to_one_norm_layer(input=counts)
    """
    name, parents = named(name, "sum_to_one_norm_layer"), layers_of([input])
    return add_layer(name, "sum_to_one_norm", parents, layer_attr=layer_attr)


def row_l2_norm_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """input / sqrt(sum(input^2)), for each row.

    Args:
        input: no row may be all zeros.

    Example:
        direction = row_l2_norm_layer(input=vector)
    """
    name, parents = named(name, "row_l2_norm_layer"), layers_of([input])
    return add_layer(name, "row_l2_norm", parents, layer_attr=layer_attr)


def l2_distance_layer(
    x: LayerOutput, y: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """sqrt(sum((x - y)^2)), for each row. Equal rows get no gradient.

    Args:
        x, y: layers of one size.

    Example:
        distance = l2_distance_layer(x=anchor, y=other)
    """
    name, parents = named(name, "l2_distance_layer"), layers_of([x, y])
    return add_layer(name, "l2_distance", parents, layer_attr=layer_attr)


def cos_sim(
    a: LayerOutput,
    b: LayerOutput,
    scale: float = 1,
    size: int = 1,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """scale * sum(a * b) / (|a| |b|), for each row.

    Args:
        a, b: no vector may be all zeros.
        size: b is this many blocks as wide as a, and each gives a column.

    Example:
        similarity = cos_sim(a=user, b=movie, scale=5)
    """
    name, parents = named(name, "cos_sim"), layers_of([a, b])
    if size == 1:
        return add_layer(name, "cos", parents, layer_attr=layer_attr, cos_scale=scale)
    return add_layer(name, "cos_vm", parents, layer_attr=layer_attr, cos_scale=scale, size=size)
