"""Every parameter, under its name and in the layout of its file."""

import safetensors.numpy

from paddle.export.lowered import LoweredModel


def serialized(model: LoweredModel) -> bytes:
    return bytes(safetensors.numpy.save(model.parameters))
