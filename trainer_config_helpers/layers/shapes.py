"""Layers that repeat or rearrange numbers."""

from ..activations import BaseActivation, LinearActivation
from ..attrs import ExtraAttr
from ..layer_base import LayerOutput, add_layer, layers_of, named

__all__ = ["repeat_layer", "resize_layer", "trans_layer"]


def repeat_layer(
    input: LayerOutput,
    num_repeats: int,
    as_row_vector: bool = True,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(x0 x1 ... x0 x1 ...), with the row `num_repeats` times.

    Args:
        as_row_vector: False gives x0 x0 ... x1 x1 ... instead.
        act: none by default.

    Example:
        wide = repeat_layer(input=gate, num_repeats=64)
    """
    name, parents = named(name, "repeat_layer"), layers_of([input])
    return add_layer(
        name,
        "featmap_expand",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        num_filters=num_repeats,
        as_row_vector=as_row_vector,
    )


def resize_layer(input: LayerOutput, size: int, name: str | None = None) -> LayerOutput:
    """The numbers of the whole batch in the same order, cut into rows of `size`.

    Args:
        size: it must divide the count of numbers in each batch. The rows form no sequences.

    Example:
        points = resize_layer(input=corners, size=2)
    """
    name, parents = named(name, "resize"), layers_of([input])
    return add_layer(name, "resize", parents, size=size)


def trans_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """The transpose of the whole batch: a row for each column of the input.

    Args:
        input: the result declares the same size, but is as wide as the batch has rows. A reader
            with weights needs the two to be equal.

    Example:
        columns = trans_layer(input=hidden)
    """
    name, parents = named(name, "trans_layer"), layers_of([input])
    return add_layer(name, "trans", parents, layer_attr=layer_attr)
