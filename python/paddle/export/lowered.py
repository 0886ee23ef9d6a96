"""Reads the lowered model that the trainer writes for an export (proto/ExportedGraph.proto)."""

import json
import math
import os
import struct
from dataclasses import dataclass
from typing import Any, BinaryIO, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paddle.config.state import Message
from paddle.proto.ExportedGraph_pb2 import Model

LENGTH = struct.Struct("q")

Array = NDArray[Any]


class Function(NamedTuple):
    """A scalar function, such as an activation."""

    name: str
    arguments: tuple[float, ...] = ()


@dataclass
class LoweredModel:
    graph: Message
    parameters: dict[str, Array]  # Flat, where the config gives no `dims`.
    columns: dict[str, Message]  # For a table, the `InputSchema` of each data layer.
    input_files: list[str]  # What the trainer has read, which the output must not replace.
    pretrained: list[Message]
    schema: Message  # Of a table, without its inputs.
    characters: Message
    has_raw_inputs: bool

    @classmethod
    def read(cls, file: BinaryIO) -> Self:
        parameters = {}
        model = Model.FromString(file.read(*LENGTH.unpack(file.read(LENGTH.size))))
        for config in model.parameters:
            values = np.fromfile(file, np.float32, config.size)
            has_shape = config.dims and math.prod(config.dims) == config.size
            parameters[config.name] = values.reshape(list(config.dims) if has_shape else -1)
        columns = {column.declared.layer: column for column in model.columns}
        input_files = [*map(os.fsdecode, model.input_files)]
        return cls(
            model.graph,
            parameters,
            columns,
            input_files,
            [*model.pretrained],
            model.schema,
            model.characters,
            model.HasField("characters"),
        )

    def target_of(self, layer: str) -> Message | None:
        """The columns whose classes or numbers a layer predicts."""
        return next((each for each in self.columns.values() if layer in each.predicted_by), None)


def names_of(layer: str, column: Message) -> dict[str, str]:
    """Metadata that says what a layer's ids or elements stand for, as JSON lists."""
    names = {"classes": column.classes} if column.classes else {"columns": column.column_names}
    names |= {"vocabulary": column.vocabulary, "vocabulary_columns": column.vocabulary_columns}
    return {
        f"{layer}.{kind}": json.dumps(list(listed), ensure_ascii=False)
        for kind, listed in names.items()
        if listed
    }


def settings_of(node: Message) -> dict[str, Any]:
    settings = {}
    for setting in node.settings:
        value = getattr(setting, kind := setting.WhichOneof("value"))
        if kind == "function":
            value = Function(value.name, tuple(value.arguments))
        settings[setting.name] = list(value.items) if hasattr(value, "items") else value
    return settings
