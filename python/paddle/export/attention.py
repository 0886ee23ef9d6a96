"""Translates the ops of paddle/ops/attention."""

import math

import numpy as np
from onnx import TensorProto

from paddle.export.builder import Builder
from paddle.export.functions import LOWEST
from paddle.export.tensor import Op, Tensor, padded_with, step_mask, step_numbers, translation


@translation
def positions(op: Op, x: Tensor, first: int, limit: int) -> Tensor:
    """Padding gets the first id. A sequence that is too long makes the embedding fail."""
    onnx = op.onnx
    return op.result(onnx.Where(step_mask(onnx, x), onnx.Add(step_numbers(onnx, x), first), first))


@translation
def rotary(op: Op, x: Tensor, frequencies: list[float]) -> Tensor:
    onnx, half = op.onnx, len(frequencies)
    steps = onnx.Cast(step_numbers(onnx, x), to=TensorProto.FLOAT)
    angles = onnx.Mul(onnx.Unsqueeze(steps, [1, 2]), np.array(frequencies))
    cos, sin = onnx.Cos(angles), onnx.Sin(angles)
    heads = onnx.Reshape(x.name, [0, 0, x.width // (2 * half), 2 * half])
    a, b = onnx.slice_columns(heads, 0, half), onnx.slice_columns(heads, half, 2 * half)
    turned = (
        onnx.Sub(onnx.Mul(a, cos), onnx.Mul(b, sin)),
        onnx.Add(onnx.Mul(b, cos), onnx.Mul(a, sin)),
    )
    return op.result(onnx.Reshape(onnx.Concat(*turned, axis=-1), [0, 0, x.width]))


def by_head(onnx: Builder, x: str, size: int, width: int, heads: int, order: list[int]) -> str:
    """Splits [batch, time, size] into `heads` of that width, which it repeats if it has fewer."""
    split = onnx.Reshape(x, [0, 0, size // width, width])
    if size // width < heads:
        split = onnx.Gather(split, [head * size // width // heads for head in range(heads)], axis=2)
    return onnx.Transpose(split, perm=order)


@translation
def attention(
    op: Op, query: Tensor, key: Tensor, value: Tensor, heads: int, is_causal: bool
) -> Tensor:
    onnx, width = op.onnx, query.width // heads
    q = by_head(onnx, query.name, query.width, width, heads, [0, 2, 1, 3])
    k = by_head(onnx, padded_with(onnx, key, 0.0), key.width, width, heads, [0, 2, 3, 1])
    v = by_head(onnx, padded_with(onnx, value, 0.0), value.width, width, heads, [0, 2, 1, 3])
    visible = onnx.Unsqueeze(step_mask(onnx, key), [1, 2])
    if is_causal:
        steps = onnx.Unsqueeze(step_numbers(onnx, query), [1])
        visible = onnx.And(visible, onnx.LessOrEqual(step_numbers(onnx, key), steps))
    scores = onnx.Mul(onnx.MatMul(q, k), 1 / math.sqrt(width))
    weights = onnx.Softmax(onnx.Add(scores, onnx.Where(visible, 0.0, LOWEST)), axis=-1)
    joined = onnx.Transpose(onnx.MatMul(weights, v), perm=[0, 2, 1, 3])
    return op.result(onnx.Reshape(joined, [0, 0, query.width]), query)
