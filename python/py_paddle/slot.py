"""One input or output of a batch, and the tuples in which it crosses to C++ and back.

paddle/api/swig/Conversions.h is the other side.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from paddle.trainer.PyDataProvider2 import DataType, SequenceType
from py_paddle.arrays import Array
from py_paddle.matrix import Matrix, SparseRows
from py_paddle.vectors import IVector

NO_ITEMS = b""
NO_RUNS = np.zeros(1, np.int32)


@dataclass
class Slot:
    value: Matrix | None = None
    ids: IVector | None = None
    scores: Matrix | None = None
    gradient: Matrix | None = None
    starts: IVector | None = None
    sub_starts: IVector | None = None
    sequence_sides: IVector | None = None
    frame_height: int = 0
    frame_width: int = 0

    def set_column(
        self,
        kind: int,
        width: int,
        level: int,
        values: Any,
        ids: Any,
        row_starts: Any,
        starts: Any,
        sub_starts: Any,
    ) -> None:
        """Takes over the buffers."""
        floats = np.frombuffer(values, np.float32)
        if kind == DataType.Index:
            self.ids = IVector(integers(ids))
        elif kind == DataType.Dense:
            self.value = Matrix(floats.reshape(-1 if width else 0, width))
        else:
            entries = floats if kind == DataType.SparseValue else None
            self.value = Matrix(SparseRows(width, integers(row_starts), integers(ids), entries))
        self.starts = IVector(integers(starts)) if level >= SequenceType.SEQUENCE else None
        is_nested = level == SequenceType.SUB_SEQUENCE
        self.sub_starts = IVector(integers(sub_starts)) if is_nested else None

    @staticmethod
    def from_output(value: Any, ids: Any, scores: Any) -> "Slot":
        slot = Slot()
        if scores:
            slot.set_column(*scores)
            slot.scores, slot.value = slot.value, None
        for column in filter(None, (value, ids)):
            slot.set_column(*column)
        return slot

    def as_input(self, position: int) -> tuple[Any, ...]:
        rows = self.value._rows if self.value else None
        data: tuple[Any, ...]
        if isinstance(rows, SparseRows):
            kind = DataType.SparseNonValue if rows.values is None else DataType.SparseValue
            data = (NO_ITEMS if rows.values is None else rows.values, rows.columns, rows.starts)
        elif rows is not None:
            kind, data = DataType.Dense, (rows, NO_ITEMS, NO_RUNS)
        elif self.ids is not None:
            kind, data = DataType.Index, (NO_ITEMS, self.ids._read(), NO_RUNS)
        else:
            raise ValueError(f"slot {position} has neither a value nor ids")
        if self.starts is None and self.sub_starts is not None:
            raise ValueError(
                f"slot {position} has sub-sequence start positions, but none for its sequences"
            )
        levels = (self.starts, self.sub_starts)
        return (
            kind,
            0 if rows is None else rows.shape[1],
            sum(starts is not None for starts in levels),
            *data,
            *(NO_RUNS if starts is None else starts._read() for starts in levels),
            self.frame_height,
            self.frame_width,
        )

    def as_dict(self) -> dict[str, Array | None]:
        return {
            "value": self.value.copyToNumpyMat() if self.value else None,
            "id": None if self.ids is None else self.ids.copyToNumpyArray(),
            "prob": self.scores.copyToNumpyMat() if self.scores else None,
        }


def integers(buffer: Any) -> Array:
    return np.frombuffer(buffer, np.int32)
