"""The network's inputs and outputs."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.model import HasInputsSet, Inputs, Outputs

from ..layer_output import LayerOutput, as_layers

__all__ = ["inputs", "outputs"]


def inputs(layers: Any, *args: LayerOutput | str) -> None:
    """Fixes the order of the data layers in a provider's tuple. Calls add up.

    Example:
        inputs(image, label)
    """
    given = [*as_list(layers), *args]
    Inputs(*(item if isinstance(item, str) else as_layers(item)[0].name for item in given))


def upstream_data_layers(layers: list[LayerOutput]) -> Iterator[str]:
    """Depth first and left to right, without recursion, since a network may be very deep.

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
    """Names the layers whose sum is the reported cost, and which prediction writes. Calls add up.

    Every cost layer is trained, whether or not it is listed. Unless `inputs` was called, the data
    layers that these depend on become the inputs, in the order in which they are met.

    Example:
        outputs(classification_cost(input=scores, label=label))
    """
    given = as_layers([*as_list(layers), *args])
    if not HasInputsSet():
        Inputs(*dict.fromkeys(upstream_data_layers(given)))
    Outputs(*(layer.name for layer in given))
