"""The result of a layer helper."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar

from paddle.config.fields import as_list
from paddle.config.state import current
from paddle.errors import ConfigError

from .activations import BaseActivation

Arithmetic = Callable[["LayerOutput", "LayerOutput | float"], "LayerOutput"]


class LayerOutput:
    """A layer, as a helper returns it and other helpers take it. The arguments become attributes.

    Construct one yourself to use a layer of the low-level language with helpers. It also has the
    layer's `height`, `width` and `depth`.

    Args:
        name: the name of a layer that exists.
        layer_type: one of `LayerType`.
        parents: the layers that it reads.
        activation: its activation object, if it can have one.
        num_filters: its channels, if it is an image.
        img_norm_type: has no effect; accepted for v1's configs.
        size: its width; by default that in the config.
        outputs: the names of its outputs, for `get_output_layer`.
        reverse: whether it is a recurrent layer that runs backwards.
    """

    # Arithmetic adds layers, so layer_math defines these, on top of the helpers.
    __add__: ClassVar[Arithmetic]
    __radd__: ClassVar[Arithmetic]
    __sub__: ClassVar[Arithmetic]
    __rsub__: ClassVar[Arithmetic]
    __mul__: ClassVar[Arithmetic]
    __rmul__: ClassVar[Arithmetic]
    __neg__: ClassVar[Callable[["LayerOutput"], "LayerOutput"]]

    def __init__(
        self,
        name: str,
        layer_type: str,
        parents: "LayerOutput | Sequence[LayerOutput] | None" = None,
        activation: BaseActivation | None = None,
        num_filters: int | None = None,
        img_norm_type: str | None = None,
        size: int | None = None,
        outputs: list[str] | None = None,
        reverse: bool | None = None,
    ) -> None:
        self.name = name
        self.full_name = current().full_name(name)
        self.layer_type = layer_type
        self.parents: list[LayerOutput] = [] if parents is None else as_list(parents)
        # Other layers that it needs. `outputs` lists their data layers last.
        self.indirect_parents: list[LayerOutput] = []
        self.members: list[LayerOutput] = []  # If it is the mean of an ensemble.
        self.activation = activation
        self.num_filters = num_filters
        self.img_norm_type = img_norm_type
        self.size: int = current().layer(name).size if size is None else size
        self.outputs = outputs or ["default"]
        self.reverse = reverse
        self.config_state = current()
        self.config_state.layer_outputs.append(self)

    @property
    def height(self) -> int:
        return int(current().layers[self.full_name].height)

    @property
    def width(self) -> int:
        return int(current().layers[self.full_name].width)

    @property
    def depth(self) -> int:
        return int(current().layers[self.full_name].depth)

    def __repr__(self) -> str:
        return f"<{self.layer_type} layer '{self.name}' of size {self.size}>"


Layers = LayerOutput | Sequence[LayerOutput]


def as_layers(given: Any) -> list[LayerOutput]:
    """One layer or several as a list, with an error for anything else."""
    layers = as_list(given)
    for layer in layers:
        if not isinstance(layer, LayerOutput):
            raise ConfigError(f"expected a layer, as a helper returns it, but got {layer!r}")
    return layers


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


def auto_name(name: str | None, prefix: str) -> str:
    """The given name, or else the next `__PREFIX_N__`."""
    return current().next_name(prefix) if name is None else name
