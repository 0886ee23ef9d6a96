"""Translates the ops that cut sequences at given positions, and the top-k that finds positions."""

import math

from onnx import TensorProto

from paddle.export.builder import Builder
from paddle.export.segments import (
    Segments,
    cut,
    gather_steps,
    innermost,
    is_present,
    nested_from,
    row_of_segments,
    segment_counts,
    without_padding,
)
from paddle.export.tensor import Op, Tensor, step_mask, translation

OUTSIDE = "a position is outside its sequence"


def listed(onnx: Builder, *positions: str) -> str:
    """Whether each place on the last axis comes before the first −1 of any of the lists."""
    ends = onnx.Sum(*(onnx.Cast(onnx.Equal(each, -1), to=TensorProto.FLOAT) for each in positions))
    return onnx.Equal(onnx.CumSum(ends, -1), 0.0)


def checked_sizes(op: Op, firsts: str, sizes: str, limits: str, is_listed: str) -> str:
    """The sizes of slices, padded with −1. A slice that does not fit fails the run."""
    onnx = op.onnx
    is_outside = onnx.Or(
        onnx.Or(onnx.Less(firsts, 0), onnx.Less(sizes, 1)),
        onnx.Greater(onnx.Add(firsts, sizes), limits),
    )
    return op.checked(onnx.Where(is_listed, sizes, -1), onnx.And(is_listed, is_outside), OUTSIDE)


@translation
def narrow_sequences(op: Op, x: Tensor, offsets: Tensor, sizes: Tensor) -> Tensor:
    onnx, whole = op.onnx, op.onnx.Unsqueeze(x.lengths, [1])
    starts, counts = (row_of_segments(onnx, each, whole) for each in (offsets, sizes))
    is_outside = onnx.Or(
        onnx.Less(onnx.Min(starts, counts), 0), onnx.Greater(onnx.Add(starts, counts), whole)
    )
    return cut(onnx, x, Segments(starts, op.checked(counts, is_outside, OUTSIDE)))


@translation
def slice_sequences(op: Op, x: Tensor, *given: Tensor, has_firsts: bool, has_lasts: bool) -> Tensor:
    onnx, runs = op.onnx, innermost(op.onnx, x)
    # These are [batch, run, slice].
    positions = [
        onnx.Cast(row_of_segments(onnx, each, runs.sizes), to=TensorProto.INT64) for each in given
    ]
    limits = onnx.Unsqueeze(runs.sizes, [2])
    firsts = positions[0] if has_firsts else onnx.Mul(positions[0], 0)
    sizes = onnx.Sub(onnx.Add(positions[-1], 1) if has_lasts else limits, firsts)
    is_listed = onnx.And(listed(onnx, *positions), is_present(onnx, limits))
    sizes = onnx.Flatten(checked_sizes(op, firsts, sizes, limits, is_listed))
    starts = onnx.Flatten(onnx.Add(firsts, onnx.Unsqueeze(runs.starts, [2])))
    if not x.sub_lengths:
        slices = cut(onnx, x, Segments(starts, sizes))
        name, lengths = (without_padding(onnx, y, sizes) for y in (slices.name, slices.lengths))
        return Tensor(name, x.width, lengths=lengths)

    # TopK is stable, so this moves the padding to the end and keeps the order of the rest.
    flags = onnx.Cast(is_present(onnx, sizes), to=TensorProto.FLOAT)
    most = onnx.Max(onnx.ReduceMax(segment_counts(onnx, sizes)), 1)
    _, order = onnx.add("TopK", [flags, most], 2)
    return nested_from(onnx, x, Segments(*(gather_steps(onnx, y, order) for y in (starts, sizes))))


@translation
def select_sub_sequences(op: Op, x: Tensor, positions: Tensor) -> Tensor:
    onnx, subs = op.onnx, innermost(op.onnx, x)
    rows = row_of_segments(onnx, positions, onnx.Unsqueeze(x.lengths, [1]))
    chosen = onnx.Cast(onnx.Flatten(rows), to=TensorProto.INT64)
    counts = onnx.Unsqueeze(segment_counts(onnx, subs.sizes), [1])
    flags = checked_sizes(op, chosen, onnx.name_of(1), counts, listed(onnx, chosen))
    most = onnx.Max(onnx.ReduceMax(segment_counts(onnx, flags)), 1)
    sizes = onnx.Where(is_present(onnx, flags), gather_steps(onnx, subs.sizes, chosen), -1)
    segments = gather_steps(onnx, subs.starts, chosen), sizes
    return nested_from(onnx, x, Segments(*(onnx.Slice(y, [0], most, [1]) for y in segments)))


@translation
def top_k(op: Op, x: Tensor) -> Tensor:
    onnx = op.onnx
    runs = cut(onnx, x, innermost(onnx, x)) if x.sub_lengths else x
    scores, is_step = onnx.Squeeze(runs.name, [2]), step_mask(onnx, runs)
    scores = onnx.Where(onnx.And(is_step, onnx.Equal(scores, scores)), scores, -math.inf)
    _, best = onnx.add("TopK", [onnx.Pad(scores, [0, 0, 0, op.width], -math.inf), [op.width]], 2)
    best = onnx.Where(onnx.Less(best, onnx.Unsqueeze(runs.lengths, [1])), best, -1)
    y = onnx.Cast(best, to=TensorProto.FLOAT)
    return Tensor(without_padding(onnx, y, x.sub_lengths) if x.sub_lengths else y, op.width)
