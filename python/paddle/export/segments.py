"""Cuts padded sequences into segments, such as sub-sequences or windows, and joins them again."""

import dataclasses
from typing import NamedTuple

from onnx import TensorProto

from paddle.export.builder import Builder, Operand
from paddle.export.tensor import NO_ID, Kind, Tensor, padded_with, step_mask


class Segments(NamedTuple):
    """Runs of each sample's steps. Both tensors are [batch, segment]."""

    starts: str
    sizes: str  # −1 pads a sample's list.


def gather_steps(onnx: Builder, x: str, indices: str) -> str:
    """Step indices[i, j] of sequence i, with the index clamped to the time axis."""
    within = onnx.Max(onnx.Min(indices, onnx.Sub(onnx.dim(x, 1), 1)), 0)
    return onnx.GatherND(x, onnx.Unsqueeze(within, [-1]), batch_dims=1)


def steps_up_to(onnx: Builder, lengths: str) -> str:
    """[1, time]: the step numbers of the longest sequence."""
    return onnx.Unsqueeze(onnx.Range(0, onnx.Max(onnx.ReduceMax(lengths, keepdims=0), 1), 1), [0])


def count_true(onnx: Builder, flags: str, axis: int) -> str:
    return onnx.ReduceSum(onnx.Cast(flags, to=TensorProto.INT64), [axis], keepdims=0)


def is_present(onnx: Builder, sizes: str) -> str:
    return onnx.GreaterOrEqual(sizes, 0)


def segment_counts(onnx: Builder, sizes: str) -> str:
    return count_true(onnx, is_present(onnx, sizes), 1)


def total_size(onnx: Builder, sizes: str) -> str:
    return onnx.ReduceSum(onnx.Max(sizes, 0), [1], keepdims=0)


def consecutive(onnx: Builder, sizes: str) -> Segments:
    return Segments(onnx.CumSum(onnx.Max(sizes, 0), 1, exclusive=1), sizes)


def innermost(onnx: Builder, x: Tensor) -> Segments:
    """The sub-sequences of x, or else each whole sequence."""
    return consecutive(onnx, x.sub_lengths or onnx.Unsqueeze(x.lengths, [1]))


def windows(onnx: Builder, x: Tensor, size: int, align_to_end: bool) -> Segments:
    lengths = onnx.Unsqueeze(x.lengths, [1])
    counts = onnx.Div(onnx.Add(lengths, size - 1), size)
    numbers = steps_up_to(onnx, counts)
    firsts = onnx.Mul(numbers, size)
    if align_to_end:
        firsts = onnx.Sub(firsts, onnx.Sub(onnx.Mul(counts, size), lengths))
    sizes = onnx.Sub(onnx.Min(onnx.Add(firsts, size), lengths), onnx.Max(firsts, 0))
    return consecutive(onnx, onnx.Where(onnx.Less(numbers, counts), sizes, -1))


def with_parts(x: Tensor, parts: list[str], lengths: str, sub_lengths: str = "") -> Tensor:
    """A tensor of x's kind and width."""
    values = parts[1] if x.entry_values else ""
    return Tensor(parts[0], x.width, x.kind, lengths, values, sub_lengths=sub_lengths)


def merge_axes(onnx: Builder, x: str, first: int) -> str:
    """Makes one axis of `first` and the next."""
    shape = onnx.Concat(onnx.Shape(x, end=first), [-1], onnx.Shape(x, start=first + 2), axis=0)
    return onnx.Reshape(x, shape)


def split_batch(onnx: Builder, x: str, sizes: str) -> str:
    """[batch · segment, ...] as [batch, segment, ...]."""
    return onnx.Reshape(x, onnx.Concat(onnx.Shape(sizes), onnx.Shape(x, start=1), axis=0))


def cut(onnx: Builder, x: Tensor, segments: Segments) -> Tensor:
    """Each segment as a sequence, in a batch of batch · segment. Padding gives empty ones."""
    steps = onnx.Add(onnx.Unsqueeze(segments.starts, [2]), steps_up_to(onnx, segments.sizes))
    parts = [merge_axes(onnx, gather_steps(onnx, part, steps), 0) for part in x.parts]
    y = with_parts(x, parts, onnx.Reshape(onnx.Max(segments.sizes, 0), [-1]))
    return y if x.kind == Kind.DENSE else dataclasses.replace(y, name=padded_with(onnx, y, NO_ID))


def segment_of_steps(onnx: Builder, sizes: str, steps: str) -> str:
    """[batch, time]: which of the consecutive segments each step lies in."""
    ends = onnx.Unsqueeze(onnx.CumSum(onnx.Max(sizes, 0), 1), [1])
    return count_true(onnx, onnx.LessOrEqual(ends, onnx.Unsqueeze(steps, [-1])), 2)


def nested_from(onnx: Builder, x: Tensor, segments: Segments) -> Tensor:
    """The nested sequence whose sub-sequences are these segments of x."""
    lengths = total_size(onnx, segments.sizes)
    steps = steps_up_to(onnx, lengths)
    shifts = onnx.Sub(segments.starts, consecutive(onnx, segments.sizes).starts)
    shift = gather_steps(onnx, shifts, segment_of_steps(onnx, segments.sizes, steps))
    parts = [gather_steps(onnx, part, onnx.Add(steps, shift)) for part in x.parts]
    return with_parts(x, parts, lengths, segments.sizes)


def joined(onnx: Builder, like: Tensor, name: str, sizes: str) -> Tensor:
    """A nested sequence of `like`'s kind and width, from a tensor [batch, segment, time, ...]."""
    numbers = onnx.Range(0, onnx.Squeeze(onnx.dim(name, 1)), 1)
    flat = Tensor(merge_axes(onnx, name, 1), like.width, like.kind)
    return nested_from(onnx, flat, Segments(onnx.Mul(numbers, onnx.dim(name, 2)), sizes))


def packed_rows(onnx: Builder, x: Tensor) -> str:
    """x as the trainer holds it: the steps of all samples as consecutive rows."""
    if not x.lengths:
        return x.name
    mask = onnx.Reshape(step_mask(onnx, x), [-1])
    return onnx.Compress(merge_axes(onnx, x.name, 0), mask, axis=0)


def row_of_segments(onnx: Builder, x: Tensor, sizes: str) -> str:
    """[batch, segment, ...]: the rows of x, which has one for each segment in the batch."""
    flags = onnx.Reshape(onnx.Cast(is_present(onnx, sizes), to=TensorProto.INT64), [-1])
    numbers = onnx.Reshape(onnx.Mul(onnx.CumSum(flags, 0), flags), onnx.Shape(sizes))
    # Row 0 is for the padding.
    pads: Operand = [1, 0] if x.kind == Kind.ID else [1, 0, 0, 0]
    return onnx.Gather(onnx.Pad(packed_rows(onnx, x), pads), numbers)


def without_padding(onnx: Builder, x: str, sizes: str) -> str:
    """Of [batch · segment, ...], the rows of the segments that are present."""
    onnx.keeps_batch_size = False
    return onnx.Compress(x, onnx.Reshape(is_present(onnx, sizes), [-1]), axis=0)
