"""Adds a table's missing-value filling and standardization to a model, and their inverse."""

import numpy as np
from onnx import TensorProto

from paddle.config.state import Message
from paddle.export.builder import Builder
from paddle.export.lowered import Array

# The largest float32 rounding error that a raw value may have, in standard deviations. That of a
# Unix time is up to a minute.
MAX_ROUNDING = 1e-3


def scales_of(column: Message) -> Array:
    deviations = np.array(column.deviations)
    return np.where(deviations > 0, deviations, 1)


def needs_float64(column: Message) -> bool:
    if column.scalings:  # Quantiles may be closer together than two float32 numbers.
        return True
    if not column.declared.standardize:
        return False
    rounding = np.abs(column.means) * np.finfo(np.float32).eps / 2
    return bool(np.any(rounding > MAX_ROUNDING * scales_of(column)))


def encoded(onnx: Builder, column: Message, x: str) -> str:
    """Fills and standardizes the table's raw values, in which a missing one is NaN."""
    declared, is_float64 = column.declared, needs_float64(column)

    def constant(numbers: object) -> str:
        return onnx.constant(np.array(numbers, np.float64 if is_float64 else np.float32))

    if declared.WhichOneof("filling"):
        filler = column.means if declared.missing_is_mean else declared.missing
        x = onnx.Where(onnx.Equal(x, x), x, constant(filler))
    if declared.standardize:
        x = onnx.Div(onnx.Sub(x, constant(column.means)), constant(scales_of(column)))
    return onnx.Cast(x, to=TensorProto.FLOAT) if is_float64 else x


def decoded(onnx: Builder, column: Message, y: str) -> str:
    """Converts a prediction of the column back to the table's units."""
    if not column.declared.standardize:
        return y
    type = np.float64 if needs_float64(column) else np.float32
    if type is np.float64:
        y = onnx.Cast(y, to=TensorProto.DOUBLE)
    scales, means = (onnx.constant(np.array(x, type)) for x in (scales_of(column), column.means))
    return onnx.Add(onnx.Mul(y, scales), means)
