"""Each parameter, under its name and in the layout of its file."""

import json

import safetensors.numpy

from paddle.export.lowered import LoweredModel, names_of


def serialized(model: LoweredModel) -> bytes:
    """There is no graph to do a table's scaling, so its numbers go into the metadata."""
    metadata: dict[str, str] = {}
    for layer, column in model.columns.items():
        metadata |= names_of(layer, column)
        if column.declared.standardize:
            metadata[f"{layer}.deviations"] = json.dumps(list(column.deviations))
        if column.means:
            metadata[f"{layer}.means"] = json.dumps(list(column.means))
    return bytes(safetensors.numpy.save(model.parameters, metadata or None))
