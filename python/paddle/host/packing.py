"""Packs a provider's samples into the flat arrays that the trainer reads, one set for each slot.

The fast path makes one library call for each row. Only when that fails is the row inspected, to
convert it or to explain the error. The trainer checks ranges and finiteness.
"""

import functools
import operator
import re
import reprlib
import struct
import warnings
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle.config.state import Message
from paddle.tracebacks import describe
from paddle.trainer.PyDataProvider2 import DataType, InputType

Array = NDArray[Any]

UNSIGNED_PADDING = 0xFFFFFFFF  # v1 read it as -1.
FLOAT32 = np.dtype(np.float32)
LOSSY_SCALAR = re.compile("Casting complex|.*masked element", re.IGNORECASE)
PLAIN_IDS = frozenset({int, np.int64, np.int32, np.uint8})


class BadValue(ValueError):
    """Something that does not fit its slot's type."""


class BadSample(Exception):
    """A sample that cannot be packed. Its text is appended to "FILE, sample N"."""


def shown(value: object) -> str:
    return f"{type(value).__name__} {reprlib.repr(value)}"


def refuse_lossy_scalars() -> None:
    """Makes it an error, not a warning, when float() drops an imaginary part or a mask."""
    # A needless change of the filters would show the provider's own warnings once more.
    if not warnings.filters or warnings.filters[0][1] != LOSSY_SCALAR:
        warnings.filterwarnings("error", LOSSY_SCALAR.pattern, module=re.escape(__name__))


def plain_array(value: Any) -> Array:
    """Converts an array-like to an ndarray. Masked, complex and time values are errors."""
    if type(value) is not np.ndarray and np.ma.is_masked(value):  # type: ignore[no-untyped-call]
        raise BadValue("a value of its masked array is missing; .filled(...) gives it one")
    plain = np.asarray(value)
    if plain.dtype.kind in "cmM":
        raise BadValue(f"expected real numbers, but got an array of {plain.dtype}")
    return plain


def items_of(value: Any, wanted: str) -> list[Any]:
    if type(value) is list:
        return value
    # Not by iteration, which for a DataFrame gives the names of its columns.
    if hasattr(value, "__array__") and (plain := plain_array(value)).ndim > 0:
        return plain.tolist() if plain.ndim == 1 else list(plain)
    if (
        isinstance(value, str | Mapping)
        or not isinstance(value, Iterable)
        or getattr(value, "ndim", 1) == 0
    ):
        raise BadValue(f"expected {wanted}, but got {shown(value)}")
    return list(value)


def to_id(value: Any) -> int:
    try:
        if isinstance(value, np.ma.MaskedArray):
            value = plain_array(value)
        number = operator.index(bool(value) if isinstance(value, np.bool_) else value)
    except TypeError:
        raise BadValue(f"expected an integer, but got {shown(value)}") from None
    if number == UNSIGNED_PADDING:
        return -1
    if not -(2**31) <= number < 2**31:
        raise BadValue(f"{number} is out of range for an id, which must be below {2**31}")
    return number


@functools.lru_cache(maxsize=4096)
def id_packer(count: int) -> Callable[..., bytes]:
    return struct.Struct(f"={count}i").pack


def hides_no_mask(ids: list[Any]) -> bool:
    """Whether no id is a masked scalar, which would pack as the integer under its mask."""
    if not ids or type(ids[0]) is int:
        return type(sum(ids, 0.0)) is float  # The quickest test that all are plain.
    return np.ma.MaskedArray not in map(type, ids)


def to_floats(numbers: list[Any]) -> bytes:
    try:
        return struct.pack(f"={len(numbers)}f", *numbers)
    except (struct.error, OverflowError, TypeError):
        position = next(i for i, number in enumerate(numbers) if not fits_float(number))
    value = numbers[position]
    if isinstance(value, np.ma.MaskedArray):
        plain_array(value)
    if isinstance(value, int | float | np.floating):
        raise BadValue(
            f"the value at position {position} is not finite in float32 ({reprlib.repr(value)})"
        )
    raise BadValue(f"expected a number at position {position}, but got {shown(value)}")


def fits_float(value: Any) -> bool:
    try:
        struct.pack("=f", value)
    except (struct.error, OverflowError, TypeError):
        return False
    return True


class ColumnPacker:
    """Packs one slot. `add` appends a sample's value."""

    def __init__(self, input_type: InputType) -> None:
        self.type = input_type
        self.value_rows: list[bytes] = []
        self.ids = array("i")
        self.row_starts = array("i", [0])
        self.sequence_starts = array("i", [0])
        self.sub_sequence_starts = array("i", [0])
        self.first_sub_sequences = array("i", [0])
        self.rows_in_sequences = 0
        self.counted_rows = self.counted_bytes = 0
        self.dense_row = struct.Struct(f"={input_type.dim * (input_type.type == DataType.Dense)}f")

    # Properties, since storing bound methods would make a cycle that keeps a block alive.

    @property
    def add_row(self) -> Callable[[Any], None]:
        return (self.add_dense, self.add_binary, self.add_pairs, self.add_id)[self.type.type]

    @property
    def add(self) -> Callable[[Any], None]:
        return (self.add_row, self.add_sequence, self.add_nested)[self.type.seq_type]

    @property
    def values(self) -> bytes:
        return b"".join(self.value_rows)

    def size(self) -> int:
        """The approximate bytes so far, computed incrementally."""
        self.counted_bytes += sum(map(len, self.value_rows[self.counted_rows :]))
        self.counted_rows = len(self.value_rows)
        return self.counted_bytes + 4 * (len(self.ids) + len(self.row_starts))

    def add_dense(self, row: Any) -> None:
        if type(row) is list:
            try:
                packed = self.dense_row.pack(*row)
            except (struct.error, OverflowError, TypeError):
                packed = to_floats(row)
        elif type(row) is np.ndarray and row.dtype.kind in "fiub":
            packed = (row if row.dtype is FLOAT32 else row.astype(FLOAT32)).tobytes()
        elif hasattr(row, "__array__") and not isinstance(row, np.generic):
            plain = plain_array(row)
            is_numeric = plain.dtype.kind in "fiub"
            packed = plain.astype(FLOAT32).tobytes() if is_numeric else to_floats([*plain.flat])
        elif isinstance(row, set | frozenset):
            raise BadValue(f"expected {self.type.dim} numbers in order, but got {shown(row)}")
        else:
            packed = to_floats(items_of(row, f"{self.type.dim} numbers"))
        if len(packed) != self.dense_row.size:
            raise BadValue(f"expected {self.type.dim} numbers, but got {len(packed) // 4}")
        self.value_rows.append(packed)

    def add_id(self, value: Any) -> None:
        try:
            self.ids.append(value if type(value) in PLAIN_IDS else to_id(value))
        except OverflowError:
            self.ids.append(to_id(value))

    def add_ids(self, ids: list[Any]) -> None:
        try:
            packed = id_packer(len(ids))(*ids)
            if hides_no_mask(ids):
                return self.ids.frombytes(packed)
        except (struct.error, TypeError, OverflowError):
            pass
        self.ids.fromlist([to_id(value) for value in ids])

    def add_binary(self, row: Any) -> None:
        if type(row) is not list:
            if getattr(row, "dtype", None) == np.bool_:
                raise BadValue("expected indices, but got booleans; np.flatnonzero gives them")
            row = items_of(row, "a list of indices")
        self.add_ids(row)
        self.row_starts.append(len(self.ids))

    def add_pairs(self, row: Any) -> None:
        pairs = items_of(row, "a list of (index, value) pairs")
        try:
            ids, values = [index for index, _ in pairs], [value for _, value in pairs]
        except (TypeError, ValueError):
            raise BadValue(
                f"expected a list of (index, value) pairs, but got {shown(row)}"
            ) from None
        self.value_rows.append(to_floats(values))
        self.add_binary(ids)

    def add_rows(self, sequence: Any) -> None:
        rows = items_of(sequence, "a sequence")
        if self.type.type == DataType.Index:
            self.add_ids(rows)
        else:
            add_row = self.add_row
            for row in rows:
                add_row(row)
        self.rows_in_sequences += len(rows)

    def add_sequence(self, sequence: Any) -> None:
        self.add_rows(sequence)
        self.sequence_starts.append(self.rows_in_sequences)

    def add_nested(self, sequences: Any) -> None:
        for sequence in items_of(sequences, "a sequence of sequences"):
            self.add_rows(sequence)
            self.sub_sequence_starts.append(self.rows_in_sequences)
        self.sequence_starts.append(self.rows_in_sequences)
        self.first_sub_sequences.append(len(self.sub_sequence_starts) - 1)

    def write_to(self, column: Message) -> None:
        for field in column.DESCRIPTOR.fields:
            if field.name != "pixels":
                setattr(column, field.name, bytes(getattr(self, field.name)))


class SamplePacker:
    """Packs whole samples, with a ColumnPacker for each slot."""

    def __init__(self, names: list[str], types: list[InputType], by_name: bool) -> None:
        self.names = names
        self.by_name = by_name
        self.was_positional = False
        self.pick = operator.itemgetter(*names) if len(names) > 1 else lambda d: (d[names[0]],)
        self.columns = [ColumnPacker(input_type) for input_type in types]
        self.adders = [column.add for column in self.columns]

    def in_input_order(self, sample: Any) -> Sequence[Any]:
        """The sample's value for each slot. Extra items of a list or tuple stay at the end."""
        self.was_positional = False
        if isinstance(sample, dict):
            if not self.by_name:
                raise BadSample(": it is a dict, but input_types is a list; make that a dict too")
            try:
                return self.pick(sample)
            except KeyError as missing:
                raise BadSample(
                    f", slot {missing}: it is missing; the sample has {reprlib.repr(list(sample))}"
                ) from None
        if len(self.names) == 1:
            return [sample]
        self.was_positional = True
        if not isinstance(sample, (list, tuple)):
            raise BadSample(f": expected a value for each of {self.names}, but got {shown(sample)}")
        if len(sample) < len(self.names):
            raise BadSample(
                f", slot '{self.names[len(sample)]}': it is missing; the order is {self.names}"
            )
        return sample

    def add(self, values: Sequence[Any]) -> None:
        slot = 0
        try:
            for add in self.adders:
                add(values[slot])
                slot += 1
        except BadValue as problem:
            order = f"; a sample's items must be in the order {self.names}" * self.was_positional
            raise BadSample(
                f", slot '{self.names[slot]}' ({self.columns[slot].type}): {problem}{order}"
            ) from None
        except Exception as error:  # From a lazy value, such as a `map`.
            raise BadSample(f", slot '{self.names[slot]}': {describe(error)}") from None

    def size(self) -> int:
        return sum(column.size() for column in self.columns)

    def write_to(self, block: Message) -> None:
        for column in self.columns:
            column.write_to(block.columns.add())
