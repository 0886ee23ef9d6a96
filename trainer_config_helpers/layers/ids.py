"""Layers that give ids, or are steered by them. No gradient passes through ids."""

from collections.abc import Sequence

from ..attrs import ExtraAttr
from ..layer_base import (
    LayerOutput,
    add_layer,
    device_of,
    layers_of,
    named,
)

__all__ = ["eos_layer", "maxid_layer", "multiplex_layer", "sampling_id_layer"]


def maxid_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """The column of each row's largest value; the first one on a tie.

    Args:
        input: a dense layer.

    Example:
        prediction = maxid_layer(input=scores)
    """
    name, parents = named(name, "maxid_layer"), layers_of([input])
    return add_layer(name, "maxid", parents, device=device_of(layer_attr, name))


def sampling_id_layer(
    input: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Draws column j of each row with probability input[j], in testing too.

    Args:
        input: it is not normalized; the last column takes whatever is left of 1.

    Example:
        action = sampling_id_layer(input=policy)
    """
    name, parents = named(name, "sampling_id_layer"), layers_of([input])
    return add_layer(name, "sampling_id", parents, device=device_of(layer_attr, name))


def eos_layer(
    input: LayerOutput, eos_id: int, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """The id 1 where the input is `eos_id`, and 0 elsewhere.

    Args:
        input: a layer of ids.

    Example:
        finished = eos_layer(input=word, eos_id=1)
    """
    name, parents = named(name, "eos_layer"), layers_of([input])
    return add_layer(name, "eos_id", parents, eos_id=eos_id, device=device_of(layer_attr, name))


def multiplex_layer(
    input: Sequence[LayerOutput], name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Row r is row r of the candidate that id r names.

    Args:
        input: a layer of ids, and then two or more candidates of one size.

    Example:
        chosen = multiplex_layer(input=[task, head_0, head_1])
    """
    name, parents = named(name, "multiplex_layer"), layers_of(input)
    size = parents[-1].size if parents else 0
    return add_layer(name, "multiplex", parents, layer_attr=layer_attr, size=size)
