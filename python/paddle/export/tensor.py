"""The ONNX form of a value of the graph, and the context in which an op is translated."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, NamedTuple, NoReturn, TypeVar

import numpy as np
from onnx import TensorProto

from paddle.config.state import Message
from paddle.errors import UserError
from paddle.export.builder import Builder
from paddle.export.lowered import Array

NO_ID = -1
VARIABLE_WIDTH = -1


class Kind(IntEnum):
    DENSE = 0
    SPARSE_BINARY = 1
    SPARSE_FLOAT = 2
    ID = 3


class Affine(NamedTuple):
    """x · weight + bias"""

    x: str
    weight: Array
    bias: Array


class NchwImages(NamedTuple):
    """Images in the layout of ONNX's operators: batch, channels, and the spatial axes."""

    name: str
    shape: tuple[int, ...]  # Of one image.
    channels_last: bool  # Whether the trainer's rows of these images are NHWC.


@dataclass(frozen=True)
class Tensor:
    """A value of the graph as a padded ONNX tensor.

    Its axes are batch, time if it is a sequence, and columns or sparse entries unless it is ids.
    Steps past a sequence's length may hold anything, NaN included. A nested sequence has the steps
    of all its sub-sequences on the one time axis, so most ops treat it as any other sequence.
    """

    name: str
    width: int
    kind: Kind = Kind.DENSE
    lengths: str = ""  # Set for a sequence.
    entry_values: str = ""  # Set for sparse floats, whose `name` has the indices.
    is_constant: bool = False  # It depends on parameters alone, and has no batch axis.
    sub_lengths: str = ""  # Set for a nested sequence: [batch, sub-sequence], padded with −1.

    # Other forms of the same value, which a translation may use instead of `name`.
    array: Array | None = field(default=None, compare=False)
    affine: Affine | None = field(default=None, compare=False)
    nchw: NchwImages | None = None

    @property
    def row_axes(self) -> int:
        return 2 if self.lengths else 1

    @property
    def element_type(self) -> int:
        return int(TensorProto.FLOAT if self.kind == Kind.DENSE else TensorProto.INT64)

    @property
    def parts(self) -> list[str]:
        return [self.name, self.entry_values] if self.entry_values else [self.name]


@dataclass
class Op:
    onnx: Builder
    node: Message
    result_type: Message
    inputs: list[Tensor]
    run_step: Callable[[dict[int, Tensor], list[int]], list[Tensor]]

    @property
    def width(self) -> int:
        return int(self.result_type.width)

    def refuse(self, reason: str) -> NoReturn:
        raise UserError(
            f"{self.node.origin} cannot be exported to ONNX: {reason}. "
            "--layer can end the model before it"
        )

    def checked(self, x: str, is_wrong: str, problem: str) -> str:
        return self.onnx.checked(x, is_wrong, f"layer '{self.node.layer}': {problem}")

    def result(self, name: str, *operands: Tensor, **forms: Any) -> Tensor:
        """The op's output, with the batch and lengths of `operands`; by default, of all inputs."""
        rows = [x for x in operands or self.inputs if not x.is_constant]
        if len({x.row_axes for x in rows}) > 1:
            self.refuse("it pairs the steps of a sequence with rows that are in none")
        lengths = rows[0].lengths if rows else ""
        kind = Kind(self.result_type.kind)
        return Tensor(name, self.width, kind, lengths, is_constant=not rows, **forms)

    def array_of(self, x: Tensor, *shape: int) -> Array:
        if x.array is None:
            self.refuse("its weights are computed")
        return x.array.reshape(shape)

    def bias(self, bias: Tensor | None, size: int) -> Array:
        return np.zeros(size, np.float32) if bias is None else self.array_of(bias, size)


Translation = Callable[..., Tensor | list[Tensor]]
T = TypeVar("T", bound=Translation)

TRANSLATIONS: dict[str, Translation] = {}


def translation(function: T) -> T:
    """Registers the translation of the op whose `attributes()` gives the function's name.

    It is called with an Op, the op's inputs, and its attributes as keyword arguments.
    """
    TRANSLATIONS[function.__name__] = function
    return function


def step_mask(onnx: Builder, x: Tensor) -> str:
    """[batch, time]: whether a step lies within its sequence."""
    return onnx.Less(step_numbers(onnx, x), onnx.Unsqueeze(x.lengths, [1]))


def step_numbers(onnx: Builder, x: Tensor) -> str:
    return onnx.Range(0, onnx.Squeeze(onnx.dim(x.name, 1)), 1)


def padded_with(onnx: Builder, x: Tensor, filler: float) -> str:
    """x with `filler` in its padding: an int for ids and sparse indices, and otherwise a float."""
    mask = step_mask(onnx, x)
    return onnx.Where(mask if x.kind == Kind.ID else onnx.Unsqueeze(mask, [2]), x.name, filler)
