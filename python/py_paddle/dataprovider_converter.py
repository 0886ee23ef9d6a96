"""Turns samples into the `Arguments` of one batch."""

import math
import operator
from collections.abc import Iterable, Sequence, Sized
from typing import Any

import numpy as np

from paddle.host.packing import (
    FLOAT32,
    PLAIN_IDS,
    BadValue,
    ColumnPacker,
    items_of,
    refuse_lossy_scalars,
    shown,
)
from paddle.trainer.PyDataProvider2 import DataType, InputType, SequenceType
from py_paddle.arguments import Arguments
from py_paddle.arrays import Array, converted
from py_paddle.errors import UnsupportError
from py_paddle.slot import Slot

LAYOUT = operator.attrgetter("dtype", "shape", "strides")


class SlotPacker(ColumnPacker):
    """As for a provider, but a dense item may be an image, whose shape then counts."""

    shape: tuple[int, ...] | None = None
    value_rows: list[Any]  # Here also the caller's own arrays, which are copied later.

    def add_column(self, items: list[Any]) -> bool:
        """Packs a whole batch of plain ids or arrays in one call. For any other it does nothing.

        Returns whether it has packed them.
        """
        if self.type.seq_type != SequenceType.NO_SEQUENCE:
            return False
        types = set(map(type, items))
        try:
            if self.type.type == DataType.Index and types <= PLAIN_IDS:
                self.ids.fromlist(items)
                return True
            if self.type.type == DataType.Dense and types == {np.ndarray}:
                return self.add_arrays(items)
        except (OverflowError, TypeError, ValueError):
            pass  # `add` will say which sample is at fault.
        return False

    def add_arrays(self, arrays: list[Array]) -> bool:
        first = arrays[0]
        is_packed = first.dtype == FLOAT32 and first.flags.c_contiguous
        if is_packed and len(set(map(LAYOUT, arrays))) == 1:
            self.accept_shape(first.shape)
            self.value_rows += arrays
        elif (rows := np.array(arrays)).dtype.kind in "fiub":
            self.add_dense_rows(np.asarray(rows, FLOAT32))
        return bool(self.value_rows)

    def add_dense(self, row: Any) -> None:
        is_flat = type(row) is list and len(row) == self.type.dim and type(row[0]) in (float, int)
        if is_flat and self.shape == (len(row),):
            super().add_dense(row)
        else:
            self.add_dense_rows(to_array(row)[np.newaxis])

    def add_rows(self, sequence: Any) -> None:
        if self.type.type != DataType.Dense:
            super().add_rows(sequence)
        elif len(rows := to_array(sequence)):
            self.add_dense_rows(rows)
            self.rows_in_sequences += len(rows)

    def add_dense_rows(self, rows: Array) -> None:
        self.accept_shape(rows.shape[1:])
        self.value_rows.append(rows.tobytes())

    def accept_shape(self, shape: tuple[int, ...]) -> None:
        if not 1 <= len(shape) <= 3 or (len(shape) == 1 and shape != (self.type.dim,)):
            raise BadValue(f"expected {self.type.dim} numbers or an image, but got shape {shape}")
        if self.shape not in (None, shape):
            raise BadValue(f"its shape is {shape}, but that of those before it is {self.shape}")
        self.shape = shape

    def as_input(self) -> tuple[Any, ...]:
        """What `to_slot().as_input(...)` gives, without a copy of the values."""
        shape = self.shape or (self.type.dim,)
        return (
            self.type.type,
            0 if self.type.type == DataType.Index else math.prod(shape),
            self.type.seq_type,
            *(self.value_rows, self.ids, self.row_starts),
            *(self.sequence_starts, self.sub_sequence_starts),
            *(shape[-2:] if len(shape) > 1 else (0, 0)),
        )

    def to_slot(self) -> Slot:
        shape = self.shape or (self.type.dim,)
        slot = Slot()
        if len(shape) > 1:
            slot.frame_height, slot.frame_width = shape[-2:]
        slot.set_column(
            self.type.type,
            math.prod(shape),
            self.type.seq_type,
            self.values,
            self.ids,
            self.row_starts,
            self.sequence_starts,
            self.sub_sequence_starts,
        )
        return slot


def to_array(item: Any) -> Array:
    if type(item) is np.ndarray and item.ndim > 0 and item.dtype.kind in "fiub":
        return np.asarray(item, np.float32)
    if not isinstance(item, Sized) or getattr(item, "ndim", 1) == 0:
        item = items_of(item, "numbers")
    return np.atleast_1d(converted(item, np.float32))


def is_plain_batch(samples: Iterable[Any], length: int) -> bool:
    """Whether it is a list of lists or tuples, each of at least that length."""
    if type(samples) is not list or not set(map(type, samples)) <= {list, tuple}:
        return False
    return min(map(len, samples), default=0) >= length


class DataProviderConverter:
    """`input_types` are in the order of the model's inputs."""

    _packer = SlotPacker

    def __init__(self, input_types: Sequence[InputType]) -> None:
        if not isinstance(input_types, list | tuple) or not all(
            isinstance(input_type, InputType) for input_type in input_types
        ):
            raise TypeError(f"expected a list of input types, but got {shown(input_types)}")
        self.input_types = input_types
        self._positions: Sequence[int] = range(len(input_types))  # Of each slot's item in a sample.
        self._names: Sequence[object] = self._positions

    def _expected(self) -> str:
        return f"a list with an item for each of {self.input_types}"

    def _pack(self, samples: Iterable[Any]) -> list[SlotPacker]:
        refuse_lossy_scalars()
        packers = [self._packer(input_type) for input_type in self.input_types]
        slots = list(zip(packers, self._positions, self._names, strict=True))
        length = max(self._positions, default=-1) + 1
        if is_plain_batch(samples, length):
            slots = [
                (packer, position, name)
                for packer, position, name in slots
                if not packer.add_column([sample[position] for sample in samples])
            ]
            samples = samples if slots else ()
        for number, sample in enumerate(samples, 1):
            is_array = isinstance(sample, np.ndarray) and sample.ndim > 0
            if not (is_array or isinstance(sample, list | tuple)) or len(sample) < length:
                raise ValueError(
                    f"sample {number}: expected {self._expected()}, but got {shown(sample)}"
                )
            for packer, position, name in slots:
                try:
                    packer.add(sample[position])
                except BadValue as problem:
                    raise ValueError(
                        f"sample {number}, slot {name!r} ({packer.type}): {problem}"
                    ) from None
        return packers

    def convert(self, samples: Iterable[Any], argument: Arguments | None = None) -> Arguments:
        """A sample has an item for each slot, even if there is only one. Any more are ignored."""
        batch = Arguments() if argument is None else argument
        batch._slots = [packer.to_slot() for packer in self._pack(samples)]
        return batch

    __call__ = convert


class DataProviderWrapperConverter:
    def __init__(self, *arguments: object, **keywords: object) -> None:
        raise UnsupportError("the older provider's slots are not built; use DataProviderConverter")
