"""The network's inputs and outputs."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.model import HasInputsSet, Inputs, Outputs

from ..layer_output import LayerOutput, as_layers, upstream_data_layers

__all__ = ["inputs", "outputs"]


def inputs(layers: Any, *args: LayerOutput | str) -> None:
    """Declares the data layers, in the order of a provider's tuple. Each call appends.

    Args:
        layers, args: data layers or their names, as a list or one by one.

    Example:
        inputs(image, label)
    """
    given = [*as_list(layers), *args]
    Inputs(*(item if isinstance(item, str) else as_layers(item)[0].name for item in given))


def outputs(layers: LayerOutput | Sequence[LayerOutput], *args: LayerOutput) -> None:
    """Declares the layers whose sum is the reported cost, and which prediction writes.

    Each call appends. Every cost layer is trained, whether or not it is listed. Unless `inputs` was
    called, the data layers that these depend on become the inputs, in depth-first order.

    Args:
        layers, args: layers, as a list or one by one.

    Example:
        outputs(classification_cost(input=scores, label=label))
    """
    given = as_layers([*as_list(layers), *args])
    if not HasInputsSet():
        Inputs(*dict.fromkeys(upstream_data_layers(given)))
    Outputs(*(layer.name for layer in given))
