"""Translates the ops of paddle/ops/image.

The trainer's image ops are NHWC and ONNX's are NCHW. Each result also has an NchwImages form, which
the next image op reads, so the layout conversions between the two are unused and get dropped.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np

from paddle.config.state import Message
from paddle.export.tensor import NchwImages, Op, Tensor, translation


def as_nchw(op: Op, x: Tensor, channels: int, sides: Sequence[int], last: bool) -> NchwImages:
    """x as NCHW. `last` says that its rows are NHWC. Empty `sides` allow any spatial shape."""
    onnx, pixels = op.onnx, x.width // channels
    last = last and 1 not in (channels, pixels)
    known = x.nchw
    if known and (known.channels_last != last or (last and known.shape[0] != channels)):
        known = None
    if known and known.shape[0] == channels and (not sides or known.shape[1:] == tuple(sides)):
        return known

    shape = (channels, *(sides or [pixels]))
    if known or not last:
        return NchwImages(onnx.Reshape((known or x).name, [-1, *shape]), shape, last)
    nhwc = onnx.Reshape(x.name, [-1, *shape[1:], channels])
    return NchwImages(
        onnx.Transpose(nhwc, perm=[0, len(shape), *range(1, len(shape))]), shape, last
    )


def from_nchw(op: Op, nchw: NchwImages) -> Tensor:
    """Flattens the images to the op's output, with a row for each row of its first input."""
    onnx, x, images = op.onnx, op.inputs[0], nchw.name
    if nchw.channels_last and nchw.shape[0] not in (1, op.width):
        images = onnx.Transpose(images, perm=[0, *range(2, len(nchw.shape) + 1), 1])
    else:
        nchw = nchw._replace(channels_last=False)
    if not x.lengths:
        return op.result(onnx.Flatten(images), nchw=nchw)
    shape = onnx.Concat(onnx.Shape(x.lengths), [-1, op.width], axis=0)
    return op.result(onnx.Reshape(images, shape), nchw=nchw)


@translation
def convert_layout(op: Op, x: Tensor, channels: int, to_nhwc: bool) -> Tensor:
    if x.array is not None:
        lines = channels if to_nhwc else x.width // channels
        array = x.array.reshape(len(x.array), lines, -1).swapaxes(1, 2).reshape(x.array.shape)
        return op.result(op.onnx.name_of(array), array=array)
    nchw = as_nchw(op, x, channels, (), last=not to_nhwc)
    return from_nchw(op, nchw._replace(channels_last=to_nhwc))


@translation
def add_channel_bias(op: Op, x: Tensor, bias: Tensor, channels: int) -> Tensor:
    nchw = as_nchw(op, x, channels, (), last=True)
    values = op.array_of(bias, channels, *[1 for _ in nchw.shape[1:]])
    return from_nchw(op, nchw._replace(name=op.onnx.Add(nchw.name, values)))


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
    uses_batch_statistics: bool,
) -> Tensor:
    if uses_batch_statistics:
        op.refuse("with use_global_stats=False, each result depends on the whole batch")
    nchw = as_nchw(op, x, channels, (), last=True)
    y = op.onnx.BatchNormalization(
        nchw.name,
        op.array_of(scale, channels),
        op.bias(shift, channels),
        op.array_of(mean, channels),
        np.maximum(op.array_of(variance, channels), 0),
        epsilon=epsilon,
    )
    return from_nchw(op, nchw._replace(name=y))


@translation
def convolution(
    op: Op,
    x: Tensor,
    weights: Tensor,
    window: list[Message],
    channels: int,
    groups: int,
    is_transposed: bool,
) -> Tensor:
    """For a transposed convolution, `window` is that of the convolution that it transposes."""
    sides, results = [axis.input for axis in window], [axis.output for axis in window]
    if is_transposed:
        sides, results = results, sides
    filters = op.width // math.prod(results)
    leading = (channels, filters // groups) if is_transposed else (filters, channels // groups)
    # The gradient of a strided convolution also has the last pixels, which no window covers.
    uncovered = [
        (axis.input + 2 * axis.padding - (axis.size - 1) * axis.dilation - 1) % axis.stride
        for axis in window
    ]
    y = (op.onnx.ConvTranspose if is_transposed else op.onnx.Conv)(
        as_nchw(op, x, channels, sides, last=True).name,
        op.array_of(weights, *leading, *(axis.size for axis in window)),
        group=groups,
        kernel_shape=[axis.size for axis in window],
        strides=[axis.stride for axis in window],
        dilations=[axis.dilation for axis in window],
        pads=[axis.padding for axis in window] * 2,
        output_padding=uncovered if is_transposed and any(uncovered) else None,
    )
    return from_nchw(op, NchwImages(y, (filters, *results), channels_last=True))


@translation
def pool(
    op: Op, x: Tensor, window: list[Message], channels: int, is_max: bool, count_include_pad: bool
) -> Tensor:
    """ONNX pools only windows that touch the image. The others are added afterwards, as zeros."""
    onnx = op.onnx
    side, output_size, size, stride, padding = (
        np.array([getattr(axis, field) for axis in window])
        for field in ("input", "output", "size", "stride", "padding")
    )
    first = np.maximum((padding - size) // stride + 1, 0)
    last = np.minimum((side + padding - 1) // stride, output_size - 1)
    if any(first > last):
        op.refuse("none of its windows touches the image")
    begin, end = first * stride - padding, last * stride - padding + size

    y = as_nchw(op, x, channels, side.tolist(), last=True).name
    if any(begin > 0):
        y = onnx.Slice(y, np.maximum(begin, 0), side, np.arange(len(side)) + 2)
    y = (onnx.MaxPool if is_max else onnx.AveragePool)(
        y,
        kernel_shape=size.tolist(),
        strides=stride.tolist(),
        pads=np.maximum([*-begin, *(end - side)], 0).tolist(),
        count_include_pad=count_include_pad or None,
    )
    if any(last - first + 1 < output_size):
        y = onnx.Pad(y, np.array([0, 0, *first, 0, 0, *(output_size - 1 - last)]))
    return from_nchw(op, NchwImages(y, (channels, *output_size.tolist()), channels_last=True))


@translation
def lrn(op: Op, x: Tensor, channels: int, size: int, scale: float, power: float) -> Tensor:
    """Runtimes refuse an LRN of even size, so the sum is a pooling along the channels."""
    onnx, nchw = op.onnx, as_nchw(op, x, channels, (), last=True)
    squares = onnx.Reshape(onnx.Mul(nchw.name, nchw.name), [0, 1, channels, -1])
    means = onnx.AveragePool(
        squares,
        kernel_shape=[size, 1],
        pads=[(size - 1) // 2, 0, size // 2, 0],
        count_include_pad=1,
    )
    base = onnx.Add(onnx.Mul(onnx.Reshape(means, [0, *nchw.shape]), scale * size), 1.0)
    return from_nchw(op, nchw._replace(name=onnx.Mul(nchw.name, onnx.Pow(base, -power))))


@translation
def maxout(op: Op, x: Tensor, groups: int) -> Tensor:
    runs = op.onnx.reshape_last(x.name, 1, [op.width, groups])
    return op.result(op.onnx.ReduceMax(runs, axes=[-1], keepdims=0))


@translation
def resample(
    op: Op,
    x: Tensor,
    channels: int,
    first_channel: int,
    starts: list[int],
    pixels: list[int],
    weights: list[float],
) -> Tensor:
    """Pixel i of the result is a weighted sum of pixels[starts[i] : starts[i + 1]]."""
    onnx, counts = op.onnx, np.diff(starts)
    shape = (op.width // len(counts), len(counts))
    is_tap = np.arange(max(counts.max(), 1)) < counts[:, None]
    # Short lists are padded with the index of a zero pixel, which is appended to the image.
    sources, coefficients = np.full(is_tap.shape, x.width // channels), np.zeros(is_tap.shape)
    sources[is_tap], coefficients[is_tap] = pixels, weights

    images = as_nchw(op, x, channels, [x.width // channels], last=True).name
    padded = onnx.Pad(images, [0, -first_channel, 0, 0, first_channel + shape[0] - channels, 1])
    y = onnx.ReduceSum(
        onnx.Mul(onnx.Gather(padded, sources, axis=2), coefficients), [3], keepdims=0
    )
    return from_nchw(op, NchwImages(y, shape, channels_last=True))


@translation
def scale_sub_region(op: Op, x: Tensor, boxes: Tensor, image: list[int], factor: float) -> Tensor:
    if x.lengths:
        op.refuse("its images are the steps of a sequence")
    onnx, nchw = op.onnx, as_nchw(op, x, image[0], image[1:], last=True)
    ends = onnx.add("Split", [onnx.Reshape(boxes.name, [0, 6, 1, 1])], 6, axis=1)
    covers = [
        onnx.And(onnx.LessOrEqual(first, places + 1.0), onnx.GreaterOrEqual(last, places + 1.0))
        for first, last, places in zip(
            ends[::2], ends[1::2], np.indices(image, sparse=True), strict=True
        )
    ]
    factors = onnx.Where(functools.reduce(onnx.And, covers), factor, 1.0)
    return from_nchw(op, nchw._replace(name=onnx.Mul(nchw.name, factors)))


@translation
def rows_as_sequences(op: Op, x: Tensor) -> Tensor:
    if x.lengths:
        op.refuse("its images are the steps of a sequence")
    onnx, steps = op.onnx, x.width // op.width
    lengths = onnx.Expand(steps, onnx.dim(x.name, 0))
    return Tensor(onnx.Reshape(x.name, [0, steps, op.width]), op.width, lengths=lengths)
