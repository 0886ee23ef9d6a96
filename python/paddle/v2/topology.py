"""`Topology`: the network behind some layers."""

import copy
from collections.abc import Iterable
from typing import Any

from paddle.config.no_effect import report
from paddle.config.state import ConfigState, Message, current
from paddle.python2.strings import as_unicode
from paddle.trainer_config_helpers.layer_output import LayerOutput, Layers
from paddle.v2.pruning import prune
from paddle.v2.streams import File
from paddle.v2.topology_file import DataTypes, write_topology

__all__ = ["Topology"]


def find_layer(state: ConfigState, name: str) -> LayerOutput | None:
    """By its full name, or else by the name that it was given inside a recurrent group."""
    layers: list[LayerOutput] = state.layer_outputs
    exact = [layer for layer in layers if layer.full_name == name]
    inner = [layer for layer in reversed(layers) if layer.name == name.partition("@")[0]]
    return next(iter(exact or inner), None)


def as_layer_list(given: Any, may_be_none: bool = False) -> list[LayerOutput]:
    items = [*given] if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    layers = [item for item in items if item is not None or not may_be_none]
    for layer in layers:
        if not isinstance(layer, LayerOutput):
            raise ValueError(f"expected a layer or a list of layers, but got {layer!r}")
    return layers


class Topology:
    """`extra_layers` are computed too, but are not outputs. An evaluator's None may be one."""

    def __init__(self, layers: Layers, extra_layers: Layers | None = None) -> None:
        outputs, extras = as_layer_list(layers), as_layer_list(extra_layers, may_be_none=True)
        if not outputs:
            raise ValueError("expected a layer or a list of layers, but the list is empty")
        self.layers = outputs + extras
        self.state = outputs[0].config_state
        for layer in self.layers:
            self._require_usable(layer, is_output=layer in outputs)
        while self.state is current() and self.state.last_steps:
            self.state.last_steps.pop(0)()
        report(self.state)
        names = [layer.full_name for layer in self.layers]
        self._model = prune(self.state.model, names[: len(outputs)], names[len(outputs) :])

    def _require_usable(self, layer: LayerOutput, is_output: bool) -> None:
        if layer.config_state is not self.state:
            raise ValueError(
                f"layer '{layer.name}' belongs to another config than '{self.layers[0].name}', "
                "since reset_parser or parse_config was called between them"
            )
        if layer.full_name not in self.state.layers:
            raise ValueError(f"layer '{layer.name}' is not complete until its `with` block ends")
        if is_output and "@" in layer.full_name:
            raise ValueError(
                f"layer '{layer.name}' is inside a recurrent group; have the step return it"
            )

    def proto(self) -> Message:
        """Its `ModelConfig`."""
        return self._model

    def proto_with_lines(self) -> Message:
        """A copy in which each layer has the line that made it, for the machine's messages."""
        model = copy.deepcopy(self._model)
        for layer in model.layers:
            layer.source_line = as_unicode(self.state.source_lines.get(layer.name, ""))
        return model

    def data_type(self) -> DataTypes:
        """The name and type of each input, in order."""
        names, types = self._model.input_layer_names, self.state.input_types
        for name in names:
            if name not in types:
                raise ValueError(
                    f"data layer '{name}' has no type; make it with paddle.v2's layer.data"
                )
        return [(name, types[name]) for name in names]

    def data_layers(self) -> dict[str, LayerOutput | None]:
        return {name: find_layer(self.state, name) for name in self._model.input_layer_names}

    def get_layer(self, name: str) -> LayerOutput | None:
        return find_layer(self.state, as_unicode(name))

    def get_layer_proto(self, name: str) -> Message | None:
        return next((x for x in self._model.layers if x.name == as_unicode(name)), None)

    def use_sparse_updater(self) -> bool:
        return any(
            each.sparse_update or each.sparse_remote_update for each in self._model.parameters
        )

    def serialize_for_inference(self, stream: File) -> None:
        """Writes what `Inference(fileobj=...)` reads."""
        write_topology(stream, self._model, self.data_type())
