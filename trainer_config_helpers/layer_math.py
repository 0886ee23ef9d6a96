"""Arithmetic on layers.

The operators `+`, `-` and `*` take layers and numbers. For `+` and `-` two layers must have equal
sizes, or one of them size 1. For `*` one must have size 1. `layer_math` also has the elementwise
functions abs, exp, log, reciprocal, relu, sigmoid, sqrt, square and tanh.

Each adds ordinary unnamed layers, and so advances the counters of automatic names.

Example:
    sample = mean + layer_math.exp(0.5 * log_variance) * noise_scale
"""

import numbers
from typing import Any, Protocol

from paddle.errors import ConfigError

from . import activations
from .layer_output import LayerOutput, auto_name
from .layers.dense.elementwise import scaling_layer, slope_intercept_layer
from .layers.dense.mixed import mixed_layer
from .layers.dense.projections import identity_projection
from .layers.dense.reshape import repeat_layer

__all__ = ["abs", "exp", "log", "reciprocal", "relu", "sigmoid", "sqrt", "square", "tanh"]


def check_operands(*operands: Any) -> None:
    for operand in operands:
        if not isinstance(operand, numbers.Real | LayerOutput):
            raise ConfigError(f"arithmetic takes layers and numbers, not {operand!r}")


def scalar_and_vector(a: LayerOutput, b: LayerOutput, rule: str) -> tuple[LayerOutput, LayerOutput]:
    if 1 not in (a.size, b.size):
        raise ConfigError(f"{rule}, but '{a.name}' has size {a.size} and '{b.name}' has {b.size}")
    return (a, b) if a.size == 1 else (b, a)


def add(a: LayerOutput, b: LayerOutput | float) -> LayerOutput:
    check_operands(a, b)
    if not isinstance(b, LayerOutput):
        return slope_intercept_layer(a, intercept=b)
    if a.size != b.size:
        narrow, a = scalar_and_vector(a, b, "+ and - need layers of one size, or one of size 1")
        b = repeat_layer(narrow, a.size)
    return mixed_layer(input=[identity_projection(a), identity_projection(b)])


def subtract(a: LayerOutput, b: LayerOutput | float) -> LayerOutput:
    return add(a, -b if isinstance(b, numbers.Real) else multiply(b, -1))


def multiply(a: Any, b: LayerOutput | float) -> LayerOutput:
    check_operands(a, b)
    if not isinstance(b, LayerOutput):
        return slope_intercept_layer(a, slope=b)
    weight, wide = scalar_and_vector(
        a, b, "* needs a layer of size 1 (or else use dotmul_operator)"
    )
    return scaling_layer(wide, weight)


def subtract_from(a: LayerOutput, b: LayerOutput | float) -> LayerOutput:
    return add(multiply(a, -1), b)


LayerOutput.__add__ = LayerOutput.__radd__ = add
LayerOutput.__sub__ = subtract
LayerOutput.__rsub__ = subtract_from
LayerOutput.__mul__ = LayerOutput.__rmul__ = multiply
LayerOutput.__neg__ = lambda layer: multiply(layer, -1)


class LayerFunction(Protocol):
    def __call__(self, input: LayerOutput, name: str | None = None) -> LayerOutput: ...


def function_of(prefix: str, act: activations.BaseActivation) -> LayerFunction:
    def function(input: LayerOutput, name: str | None = None) -> LayerOutput:
        return mixed_layer(input=identity_projection(input), name=auto_name(name, prefix), act=act)

    function.__name__ = function.__qualname__ = prefix
    function.__doc__ = f"{prefix} of each element, as in `y = layer_math.{prefix}(x)`."
    return function


abs = function_of("abs", activations.AbsActivation())
exp = function_of("exp", activations.ExpActivation())
log = function_of("log", activations.LogActivation())
reciprocal = function_of("reciprocal", activations.ReciprocalActivation())
relu = function_of("relu", activations.ReluActivation())
sigmoid = function_of("sigmoid", activations.SigmoidActivation())
sqrt = function_of("sqrt", activations.SqrtActivation())
square = function_of("square", activations.SquareActivation())
tanh = function_of("tanh", activations.TanhActivation())
