"""Translates the ops that only a gradient_layer adds."""

import math
from typing import Any

import numpy as np
from onnx import TensorProto

from paddle.config.state import Message
from paddle.export.image import as_nchw, from_nchw
from paddle.export.lowered import Array
from paddle.export.tensor import NchwImages, Op, Tensor, translation


@translation
def greater_than(op: Op, x: Tensor, threshold: float, or_equal: bool) -> Tensor:
    compare = op.onnx.GreaterOrEqual if or_equal else op.onnx.Greater
    return op.result(op.onnx.Cast(compare(x.name, threshold), to=TensorProto.FLOAT))


@translation
def gelu_derivative(op: Op, x: Tensor) -> Tensor:
    onnx = op.onnx
    cdf = onnx.Mul(onnx.Add(onnx.Erf(onnx.Div(x.name, math.sqrt(2))), 1.0), 0.5)
    bell = onnx.Exp(onnx.Mul(onnx.Mul(x.name, x.name), -0.5))
    return op.result(onnx.Add(cdf, onnx.Mul(onnx.Div(x.name, math.sqrt(2 * math.pi)), bell)))


def window_pixels(window: list[Message]) -> Array:
    """[window, position]: the index of each pixel, or in the padding the number of pixels."""
    pixels, is_inside = np.zeros((1, 1), np.int64), np.ones((1, 1), bool)
    for axis in window:
        along = np.add.outer(np.arange(axis.output) * axis.stride, np.arange(axis.size))
        along = (along - axis.padding)[None, :, None, :]
        shape = (len(pixels) * axis.output, -1)
        pixels = (pixels[:, None, :, None] * axis.input + along).reshape(shape)
        fits = (along >= 0) & (along < axis.input)
        is_inside = (is_inside[:, None, :, None] & fits).reshape(shape)
    return np.where(is_inside, pixels, math.prod(axis.input for axis in window))


def positions_by_value(values: Array, count: int) -> Array:
    """Row i lists where `values` is i, for i below `count`. It is padded with `len(values)`."""
    counts = np.bincount(values, minlength=count + 1)[:count]
    is_listed = np.arange(max(counts.max(), 1)) < counts[:, None]
    positions = np.full(is_listed.shape, len(values))
    positions[is_listed] = np.argsort(values, kind="stable")[: counts.sum()]
    return positions


class LinearizedPooling:
    """A pooling at the image x, as a weight for each position of each window."""

    def __init__(
        self,
        op: Op,
        x: Tensor,
        window: list[Message],
        channels: int,
        is_max: bool,
        first_only: bool,
        count_include_pad: bool,
    ) -> None:
        self.op, self.channels, self.pixels = op, channels, window_pixels(window)
        if is_max:
            self.weights = self.maxima(x, first_only)
        else:
            counted = (self.pixels < x.width // channels) | count_include_pad
            self.weights = op.onnx.name_of(counted / np.maximum(counted.sum(1, keepdims=True), 1))

    def maxima(self, x: Tensor, first_only: bool) -> str:
        onnx = self.op.onnx
        windows = self.gather(self.planes(x), self.pixels, -math.inf)
        if first_only:
            chosen = onnx.Equal(onnx.ArgMax(windows, axis=3), np.arange(self.pixels.shape[1]))
        else:
            chosen = onnx.Equal(windows, onnx.ReduceMax(windows, axes=[3]))
        return onnx.Cast(chosen, to=TensorProto.FLOAT)

    def planes(self, x: Tensor) -> str:
        """[image, channel, pixel]"""
        return as_nchw(self.op, x, self.channels, [x.width // self.channels], last=True).name

    def gather(self, planes: str, indices: Array, padding: float = 0.0) -> str:
        """The index after the last gives `padding`."""
        onnx = self.op.onnx
        return onnx.Gather(onnx.Pad(planes, [0, 0, 0, 0, 0, 1], padding), indices, axis=2)

    def summed(self, terms: str) -> Tensor:
        """The op's result, from [image, channel, pixel, term]."""
        op = self.op
        shape = (self.channels, op.width // self.channels)
        return from_nchw(op, NchwImages(op.onnx.ReduceSum(terms, [3], keepdims=0), shape, True))


@translation
def pool_tangent(op: Op, tangent: Tensor, x: Tensor, y: Tensor, **settings: Any) -> Tensor:
    pooling = LinearizedPooling(op, x, **settings)
    windows = pooling.gather(pooling.planes(tangent), pooling.pixels)
    return pooling.summed(op.onnx.Mul(windows, pooling.weights))


@translation
def pool_gradient(op: Op, dy: Tensor, x: Tensor, y: Tensor, **settings: Any) -> Tensor:
    onnx, pooling = op.onnx, LinearizedPooling(op, x, **settings)
    shares = onnx.Mul(onnx.Unsqueeze(pooling.planes(dy), [3]), pooling.weights)
    shares = onnx.Reshape(shares, [0, 0, pooling.pixels.size])
    sources = positions_by_value(pooling.pixels.ravel(), x.width // pooling.channels)
    return pooling.summed(pooling.gather(shares, sources))
