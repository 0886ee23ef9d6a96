"""Reads the trainer's half of an export, which proto/ExportedGraph.proto describes."""

import math
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from paddle.config.state import Message
from paddle.proto.ExportedGraph_pb2 import Model

LENGTH = struct.Struct("q")

Array = NDArray[Any]


class Function(NamedTuple):
    """Of one number."""

    name: str
    arguments: tuple[float, ...] = ()


@dataclass
class LoweredModel:
    graph: Message
    parameters: dict[str, Array]  # Flat, where the config gives no `dims`.

    @classmethod
    def read(cls, path: Path) -> Self:
        parameters = {}
        with path.open("rb") as file:
            model = Model.FromString(file.read(*LENGTH.unpack(file.read(LENGTH.size))))
            for config in model.parameters:
                values = np.fromfile(file, np.float32, config.size)
                has_shape = config.dims and math.prod(config.dims) == config.size
                parameters[config.name] = values.reshape(list(config.dims) if has_shape else -1)
        return cls(model.graph, parameters)


def settings_of(node: Message) -> dict[str, Any]:
    settings = {}
    for setting in node.settings:
        value = getattr(setting, kind := setting.WhichOneof("value"))
        if kind == "function":
            value = Function(value.name, tuple(value.arguments))
        settings[setting.name] = list(value.items) if hasattr(value, "items") else value
    return settings
