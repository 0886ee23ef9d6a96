"""Runs a trained network on samples."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from paddle.trainer_config_helpers.layer_output import Layers
from paddle.v2.data_feeder import DataFeeder, Feeding, about_batch
from paddle.v2.parameters import Parameters
from paddle.v2.streams import File
from paddle.v2.topology import Topology
from paddle.v2.topology_file import read_topology
from py_paddle.arrays import Array
from py_paddle.constants import CREATE_MODE_TESTING
from py_paddle.machine import GradientMachine, Output

__all__ = ["Inference", "infer"]

Fields = str | Sequence[str]

FIELDS = ("value", "id", "prob")


def as_fields(field: Fields) -> list[str]:
    fields = list(field) if isinstance(field, list | tuple) else [field]
    if not fields or not all(each in FIELDS for each in fields):
        raise ValueError(f"field must be one of {FIELDS} or a list of them, not {field!r}")
    return [str(each) for each in fields]


class Inference:
    """The network of `output_layer`, or that in `fileobj`, with a copy of its parameters."""

    def __init__(
        self,
        parameters: Parameters,
        output_layer: Layers | None = None,
        fileobj: File | None = None,
    ) -> None:
        layers: Any = output_layer
        if isinstance(layers, Parameters):  # The order of 0.10.
            parameters, layers = layers, parameters
        if not isinstance(parameters, Parameters):
            raise TypeError(f"parameters must be a Parameters, not {type(parameters).__name__}")
        if layers is not None:
            topology = Topology(layers)
            model, self._data_types = topology.proto_with_lines(), topology.data_type()
        elif fileobj is not None:
            model, self._data_types = read_topology(fileobj)
        else:
            raise ValueError("give either output_layer or fileobj")
        parameters._require_all(model)
        self._outputs = list(model.output_layer_names)
        self.__gradient_machine__ = GradientMachine(model, CREATE_MODE_TESTING)
        for parameter in self.__gradient_machine__.getParameters():
            parameters._copy_to(parameter)

    def iter_infer(self, input: Iterable[Any], feeding: Feeding = None) -> Iterator[list[Output]]:
        """Runs the samples as one batch, and yields what `forwardTest` returns."""
        feeder = DataFeeder(self._data_types, feeding)
        if samples := list(input):
            with about_batch("input"):
                outputs = self.__gradient_machine__.forwardTest(feeder.convert(samples))
            yield outputs

    def iter_infer_field(
        self, field: Fields, input: Iterable[Any], feeding: Feeding = None
    ) -> Iterator[list[Array | None]]:
        """Yields, for each output layer, its array for each field."""
        fields = as_fields(field)
        for outputs in self.iter_infer(input, feeding):
            for output in outputs:
                yield [output[each] for each in fields]

    def infer(
        self,
        input: Iterable[Any],
        field: Fields = "value",
        flatten_result: bool = True,
        feeding: Feeding = None,
    ) -> Any:
        """For each field, the output layers' arrays: joined along the first axis, or as a list."""
        fields = as_fields(field)
        results = [
            self._collect(outputs, each, flatten_result)
            for outputs in self.iter_infer(input, feeding)
            for each in fields
        ]
        return results[0] if len(results) == 1 else results

    def _collect(self, outputs: list[Output], field: str, joins: bool) -> Any:
        arrays = [output[field] for output in outputs]
        present = [array for array in arrays if array is not None]
        if not present or (joins and len(present) < len(arrays)):
            lacking = next(i for i, array in enumerate(arrays) if array is None)
            others = [name for name, array in outputs[lacking].items() if array is not None]
            raise ValueError(f"layer '{self._outputs[lacking]}' has no '{field}', only {others}")
        if not joins:
            return arrays
        if len({array.shape[1:] for array in present}) > 1:
            widths = {name: a.shape[1] for name, a in zip(self._outputs, present, strict=True)}
            raise ValueError(
                f"outputs of unequal widths cannot be joined: {widths}; give flatten_result=False"
            )
        return present[0] if len(present) == 1 else np.concatenate(present)


def infer(
    output_layer: Layers,
    parameters: Parameters,
    input: Iterable[Any],
    feeding: Feeding = None,
    field: Fields = "value",
    flatten_result: bool = True,
) -> Any:
    """Makes an `Inference`, and calls it once."""
    return Inference(parameters, output_layer).infer(input, field, flatten_result, feeding)
