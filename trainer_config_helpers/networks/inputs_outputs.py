"""The network's inputs and outputs."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.model import HasInputsSet, Inputs, Outputs

from ..layer_output import LayerOutput, as_layers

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


def upstream_data_layers(layers: list[LayerOutput]) -> Iterator[str]:
    """The data layers that these depend on: depth first, left to right, and without recursion.

    v1 never followed `indirect_parents`, so they come last and leave its order as it was.
    """
    seen = set()
    stack = layers[::-1]
    deferred: deque[LayerOutput] = deque()
    while stack or deferred:
        layer = stack.pop() if stack else deferred.popleft()
        if id(layer) not in seen:
            seen.add(id(layer))
            stack += layer.parents[::-1]
            deferred += layer.indirect_parents
            if layer.layer_type == "data":
                yield layer.name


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
