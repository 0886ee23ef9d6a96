"""The ops on images. Ours put the channels last and ONNX's first, so from one of these ops to the
next the images travel as Planes, and their conversions drop out of the graph."""

import math
from collections.abc import Sequence

import numpy as np

from paddle.config.state import Message
from paddle.export.tensor import Op, Planes, Tensor, translation


def planes_of(op: Op, x: Tensor, channels: int, sides: Sequence[int], last: bool) -> Planes:
    """`last` says where the rows of x have their channels. Without `sides`, any will do."""
    onnx, cells = op.onnx, x.width // channels
    last = last and 1 not in (channels, cells)
    known = x.planes
    if known and (known.channels_last != last or (last and known.shape[0] != channels)):
        known = None
    if known and known.shape[0] == channels and (not sides or known.shape[1:] == tuple(sides)):
        return known

    shape = (channels, *(sides or [cells]))
    if known or not last:
        return Planes(onnx.Reshape((known or x).name, [-1, *shape]), shape, last)
    by_cell = onnx.Reshape(x.name, [-1, *shape[1:], channels])
    return Planes(onnx.Transpose(by_cell, perm=[0, len(shape), *range(1, len(shape))]), shape, last)


def from_planes(op: Op, planes: Planes) -> Tensor:
    """With a row for each row of the op's first input."""
    onnx, x, images = op.onnx, op.inputs[0], planes.name
    if planes.channels_last and planes.shape[0] not in (1, op.width):
        images = onnx.Transpose(images, perm=[0, *range(2, len(planes.shape) + 1), 1])
    else:
        planes = planes._replace(channels_last=False)
    if not x.lengths:
        return op.result(onnx.Flatten(images), planes=planes)
    shape = onnx.Concat(onnx.Shape(x.lengths), [-1, op.width], axis=0)
    return op.result(onnx.Reshape(images, shape), planes=planes)


@translation
def change_layout(op: Op, x: Tensor, channels: int, to_last: bool) -> Tensor:
    if x.array is not None:
        lines = channels if to_last else x.width // channels
        array = x.array.reshape(len(x.array), lines, -1).swapaxes(1, 2).reshape(x.array.shape)
        return op.result(op.onnx.name_of(array), array=array)
    planes = planes_of(op, x, channels, (), last=not to_last)
    return from_planes(op, planes._replace(channels_last=to_last))


@translation
def add_channel_bias(op: Op, x: Tensor, bias: Tensor, channels: int) -> Tensor:
    planes = planes_of(op, x, channels, (), last=True)
    numbers = op.numbers(bias, channels, *[1 for _ in planes.shape[1:]])
    return from_planes(op, planes._replace(name=op.onnx.Add(planes.name, numbers)))


@translation
def batch_norm(
    op: Op,
    x: Tensor,
    scale: Tensor,
    mean: Tensor,
    variance: Tensor,
    shift: Tensor | None = None,
    *,
    channels: int,
    epsilon: float,
    uses_batch: bool,
) -> Tensor:
    if uses_batch:
        op.refuse("with use_global_stats=False, each result depends on the whole batch")
    planes = planes_of(op, x, channels, (), last=True)
    y = op.onnx.BatchNormalization(
        planes.name,
        op.numbers(scale, channels),
        op.bias(shift, channels),
        op.numbers(mean, channels),
        np.maximum(op.numbers(variance, channels), 0),
        epsilon=epsilon,
    )
    return from_planes(op, planes._replace(name=y))


@translation
def convolve(
    op: Op,
    x: Tensor,
    weights: Tensor,
    window: list[Message],
    channels: int,
    groups: int,
    is_transposed: bool,
) -> Tensor:
    """The window is that of the plain form, whose input is the output of the transposed one."""
    sides, results = [axis.input for axis in window], [axis.output for axis in window]
    if is_transposed:
        sides, results = results, sides
    filters = op.width // math.prod(results)
    leading = (channels, filters // groups) if is_transposed else (filters, channels // groups)
    y = (op.onnx.ConvTranspose if is_transposed else op.onnx.Conv)(
        planes_of(op, x, channels, sides, last=True).name,
        op.numbers(weights, *leading, *(axis.size for axis in window)),
        group=groups,
        kernel_shape=[axis.size for axis in window],
        strides=[axis.stride for axis in window],
        dilations=[axis.dilation for axis in window],
        pads=[axis.padding for axis in window] * 2,
    )
    return from_planes(op, Planes(y, (filters, *results), channels_last=True))


@translation
def pool_images(
    op: Op, x: Tensor, window: list[Message], channels: int, takes_max: bool, counts_padding: bool
) -> Tensor:
    """ONNX pools only windows that touch the image. The others are added afterwards, as zeros."""
    onnx = op.onnx
    side, places, size, stride, padding = (
        np.array([getattr(axis, field) for axis in window])
        for field in ("input", "output", "size", "stride", "padding")
    )
    first = np.maximum((padding - size) // stride + 1, 0)
    last = np.minimum((side + padding - 1) // stride, places - 1)
    if any(first > last):
        op.refuse("none of its windows touches the image")
    begin, end = first * stride - padding, last * stride - padding + size

    y = planes_of(op, x, channels, side.tolist(), last=True).name
    if any(begin > 0):
        y = onnx.Slice(y, np.maximum(begin, 0), side, np.arange(len(side)) + 2)
    y = (onnx.MaxPool if takes_max else onnx.AveragePool)(
        y,
        kernel_shape=size.tolist(),
        strides=stride.tolist(),
        pads=np.maximum([*-begin, *(end - side)], 0).tolist(),
        count_include_pad=counts_padding or None,
    )
    if any(last - first + 1 < places):
        y = onnx.Pad(y, np.array([0, 0, *first, 0, 0, *(places - 1 - last)]))
    return from_planes(op, Planes(y, (channels, *places.tolist()), channels_last=True))


@translation
def normalize_responses(
    op: Op, x: Tensor, channels: int, size: int, scale: float, power: float
) -> Tensor:
    """Runtimes refuse an LRN of even size, so the sum is a pooling along the channels."""
    onnx, planes = op.onnx, planes_of(op, x, channels, (), last=True)
    squares = onnx.Reshape(onnx.Mul(planes.name, planes.name), [0, 1, channels, -1])
    means = onnx.AveragePool(
        squares,
        kernel_shape=[size, 1],
        pads=[(size - 1) // 2, 0, size // 2, 0],
        count_include_pad=1,
    )
    base = onnx.Add(onnx.Mul(onnx.Reshape(means, [0, *planes.shape]), scale * size), 1.0)
    return from_planes(op, planes._replace(name=onnx.Mul(planes.name, onnx.Pow(base, -power))))


@translation
def max_out(op: Op, x: Tensor, groups: int) -> Tensor:
    runs = op.onnx.regroup(x.name, 1, [op.width, groups])
    return op.result(op.onnx.ReduceMax(runs, axes=[-1], keepdims=0))


@translation
def resample(
    op: Op,
    x: Tensor,
    channels: int,
    first_channel: int,
    starts: list[int],
    cells: list[int],
    weights: list[float],
) -> Tensor:
    """Cell i of the result is a weighted sum of cells[starts[i] : starts[i + 1]]."""
    onnx, counts = op.onnx, np.diff(starts)
    shape = (op.width // len(counts), len(counts))
    is_tap = np.arange(max(counts.max(), 1)) < counts[:, None]
    # Each list is filled up with a cell of zeros, which is added after the image's last.
    sources, shares = np.full(is_tap.shape, x.width // channels), np.zeros(is_tap.shape)
    sources[is_tap], shares[is_tap] = cells, weights

    images = planes_of(op, x, channels, [x.width // channels], last=True).name
    padded = onnx.Pad(images, [0, -first_channel, 0, 0, first_channel + shape[0] - channels, 1])
    y = onnx.ReduceSum(onnx.Mul(onnx.Gather(padded, sources, axis=2), shares), [3], keepdims=0)
    return from_planes(op, Planes(y, shape, channels_last=True))


@translation
def rows_as_sequences(op: Op, x: Tensor) -> Tensor:
    if x.lengths:
        op.refuse("its images are the steps of a sequence")
    onnx, steps = op.onnx, x.width // op.width
    lengths = onnx.Expand(steps, onnx.extent(x.name, 0))
    return Tensor(onnx.Reshape(x.name, [0, steps, op.width]), op.width, lengths=lengths)
