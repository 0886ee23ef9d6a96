"""Translates the ops of paddle/ops/sequence."""

import functools

import numpy as np
from onnx import TensorProto

from paddle.export.builder import Builder
from paddle.export.functions import LOWEST, softmax_along
from paddle.export.segments import (
    cut,
    gather_steps,
    innermost,
    row_of_segments,
    segment_counts,
    segment_of_steps,
    split_batch,
    steps_up_to,
    windows,
)
from paddle.export.tensor import Op, Tensor, padded_with, step_numbers, translation


def reduced(onnx: Builder, x: Tensor, reduction: str) -> str:
    """A row for each sequence."""
    lengths = onnx.Unsqueeze(x.lengths, [1])
    if reduction == "max":
        y = onnx.ReduceMax(padded_with(onnx, x, LOWEST), axes=[1], keepdims=0)
    elif reduction == "argmax":  # Counted from the start of the batch.
        steps = onnx.ArgMax(padded_with(onnx, x, LOWEST), axis=1, keepdims=0)
        y = onnx.Cast(onnx.Add(steps, onnx.CumSum(lengths, 0, exclusive=1)), to=TensorProto.FLOAT)
    elif reduction == "first":
        y = onnx.Gather(x.name, 0, axis=1)
    elif reduction == "last":
        y = onnx.Squeeze(gather_steps(onnx, x.name, onnx.Sub(lengths, 1)), [1])
    else:
        y = onnx.ReduceSum(padded_with(onnx, x, 0.0), [1], keepdims=0)
        count = onnx.Cast(lengths, to=TensorProto.FLOAT)
        if reduction != "sum":
            y = onnx.Div(y, count if reduction == "mean" else onnx.Sqrt(count))
    return onnx.Where(onnx.Greater(lengths, 0), y, 0.0)


@translation
def segment_reduce(
    op: Op, x: Tensor, reduction: str, window: int, align_to_end: bool, are_sub_sequences: bool
) -> Tensor:
    onnx = op.onnx
    if not are_sub_sequences and window <= 0:
        return Tensor(reduced(onnx, x, reduction), op.width)
    segments = innermost(onnx, x) if are_sub_sequences else windows(onnx, x, window, align_to_end)
    y = split_batch(onnx, reduced(onnx, cut(onnx, x, segments), reduction), segments.sizes)
    return Tensor(y, op.width, lengths=segment_counts(onnx, segments.sizes))


@translation
def sequence_softmax(op: Op, x: Tensor) -> Tensor:
    return op.result(softmax_along(op.onnx, padded_with(op.onnx, x, LOWEST), 1))


@translation
def token_types(op: Op, ids: Tensor, separator: int | None = None) -> Tensor:
    onnx = op.onnx
    if separator is None:
        return op.result(onnx.Mul(ids.name, 0))
    is_separator = onnx.Cast(onnx.Equal(ids.name, separator), to=TensorProto.INT64)
    return op.result(onnx.Min(onnx.CumSum(is_separator, 1, exclusive=1), 1))


@translation
def expand_rows(op: Op, x: Tensor, like: Tensor, over_sub_sequences: bool) -> Tensor:
    onnx = op.onnx
    if over_sub_sequences:
        subs = segment_of_steps(onnx, like.sub_lengths, step_numbers(onnx, like))
        return op.result(gather_steps(onnx, row_of_segments(onnx, x, like.sub_lengths), subs), like)
    shape = onnx.Concat(onnx.Shape(like.name, end=2), [1], axis=0)
    # A sequence may stand in for a row if it has one step.
    row = onnx.Slice(x.name, [0], [1], [1]) if x.lengths else onnx.Unsqueeze(x.name, [1])
    return op.result(onnx.Expand(row, shape), like)


@translation
def concat_sequences(op: Op, a: Tensor, b: Tensor) -> Tensor:
    onnx = op.onnx
    lengths = onnx.Add(a.lengths, b.lengths)
    steps = steps_up_to(onnx, lengths)
    in_b = onnx.Sub(steps, onnx.Unsqueeze(a.lengths, [1]))
    indices = onnx.Where(onnx.Less(in_b, 0), steps, onnx.Add(in_b, onnx.dim(a.name, 1)))
    joined = gather_steps(onnx, onnx.Concat(a.name, b.name, axis=1), indices)
    return Tensor(joined, op.width, lengths=lengths)


@translation
def reshape_sequences(op: Op, x: Tensor) -> Tensor:
    onnx = op.onnx
    steps = x.lengths or onnx.Expand(1, onnx.dim(x.name, 0))
    lengths = onnx.Div(onnx.Mul(steps, x.width), op.width)
    size = onnx.Mul(onnx.dim(steps_up_to(onnx, lengths), 1), op.width)
    flat = onnx.Pad(onnx.Flatten(x.name, axis=1), [0, 0, 0, op.width])
    reshaped = onnx.Reshape(onnx.Slice(flat, [0], size, [1]), [0, -1, op.width])
    return Tensor(reshaped, op.width, lengths=lengths)


def shifted_steps(onnx: Builder, x: Tensor, offsets: range) -> list[str]:
    """For each offset, x[t + offset], or zeros outside the sequence."""
    before, after = max(0, -offsets[0]), max(0, offsets[-1])
    padded = onnx.Pad(padded_with(onnx, x, 0.0), [0, before, 0, 0, after, 0])
    time = onnx.dim(x.name, 1)
    return [onnx.Slice(padded, [before + k], onnx.Add(time, before + k), [1]) for k in offsets]


@translation
def context_window(
    op: Op, x: Tensor, padding: Tensor | None = None, *, begin: int, end: int
) -> Tensor:
    onnx = op.onnx
    parts = shifted_steps(onnx, x, range(begin, end))
    if padding:
        # The padding with a row of zeros, for the steps within a sequence, between its two sides.
        before = max(0, -begin)
        rows = onnx.name_of(np.insert(op.array_of(padding, -1, x.width), before, 0, axis=0))
        last = onnx.Unsqueeze(onnx.Sub(x.lengths, 1), [1])
        steps = onnx.Min(step_numbers(onnx, x), last)
        for i, offset in enumerate(range(begin, end)):
            indices = onnx.Add(steps, offset)
            beyond = onnx.Add(onnx.Min(indices, 0), onnx.Max(onnx.Sub(indices, last), 0))
            parts[i] = onnx.Add(parts[i], onnx.Gather(rows, onnx.Add(beyond, before)))
    return op.result(onnx.Concat(*parts, axis=-1))


@translation
def row_convolution(op: Op, x: Tensor, filters: Tensor) -> Tensor:
    taps = op.array_of(filters, -1, x.width)
    summands = map(op.onnx.Mul, shifted_steps(op.onnx, x, range(len(taps))), taps)
    return op.result(functools.reduce(op.onnx.Add, summands))
