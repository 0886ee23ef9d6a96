"""Translates the softmax and the scalar functions of paddle/kernels/formulas."""

import math
from collections.abc import Callable

import numpy as np

from paddle.export.builder import Builder
from paddle.export.lowered import Function

LOWEST = float(np.finfo(np.float32).min)


def sigmoid(onnx: Builder, x: str) -> str:
    """A runtime's own Sigmoid reaches 0 and 1, of which a later layer may take the logarithm."""
    return onnx.Reciprocal(onnx.Add(onnx.Exp(onnx.Neg(onnx.Clip(x, -40.0, 13.0))), 1.0))


def gelu(onnx: Builder, x: str) -> str:
    """In the form that ONNX Runtime fuses."""
    return onnx.Mul(onnx.Mul(x, onnx.Add(onnx.Erf(onnx.Div(x, math.sqrt(2))), 1.0)), 0.5)


def gelu_tanh(onnx: Builder, x: str) -> str:
    cubic = onnx.Add(x, onnx.Mul(onnx.Pow(x, 3.0), 0.044715))
    gate = onnx.Add(onnx.Tanh(onnx.Mul(cubic, math.sqrt(2 / math.pi))), 1.0)
    return onnx.Mul(onnx.Mul(x, 0.5), gate)


FORMULAS: dict[str, Callable[..., str]] = {
    "identity": lambda onnx, x: x,
    "linear": lambda onnx, x, slope, intercept: onnx.Add(onnx.Mul(x, slope), intercept),
    "sigmoid": sigmoid,
    "tanh": lambda onnx, x: onnx.Tanh(x),
    "scaled_tanh": lambda onnx, x: onnx.Mul(onnx.Tanh(onnx.Mul(x, 2 / 3)), 1.7159),
    "relu": lambda onnx, x: onnx.Relu(x),
    "bounded_relu": lambda onnx, x: onnx.Clip(x, 0.0, 24.0),
    "soft_relu": lambda onnx, x: onnx.Softplus(onnx.Clip(x, -40.0, 40.0)),
    "exp": lambda onnx, x: onnx.Exp(x),
    "sqrt": lambda onnx, x: onnx.Sqrt(x),
    "reciprocal": lambda onnx, x: onnx.Reciprocal(x),
    "soft_sign": lambda onnx, x: onnx.Softsign(x),
    "abs": lambda onnx, x: onnx.Abs(x),
    "square": lambda onnx, x: onnx.Mul(x, x),
    "log": lambda onnx, x: onnx.Log(x),
    "clamp": lambda onnx, x, low, high: onnx.Clip(x, low, high),
    "gelu": gelu,
    "gelu_tanh": gelu_tanh,
    "silu": lambda onnx, x: onnx.Mul(x, onnx.Sigmoid(x)),
}


def apply(onnx: Builder, function: Function, x: str) -> str:
    return FORMULAS[function.name](onnx, x, *function.arguments)


def softmax_along(onnx: Builder, x: str, axis: int) -> str:
    """As in v1, a logit is clamped to 64 below the maximum, so no probability is 0."""
    return onnx.Softmax(onnx.Max(onnx.Sub(x, onnx.ReduceMax(x, axes=[axis])), -64.0), axis=axis)
