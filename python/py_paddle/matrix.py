"""Dense and sparse matrices."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from py_paddle.arrays import Array, accepted, converted, on_gpu
from py_paddle.constants import SPARSE_CSR, SPARSE_NON_VALUE, SPARSE_VALUE
from py_paddle.errors import UnsupportError, checked


@dataclass
class SparseRows:
    width: int
    starts: Array
    columns: Array
    values: Array | None  # None if all are 1.

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.starts) - 1, self.width

    def entries_of(self, row: int) -> slice:
        checked(row, self.shape[0], "row")
        return slice(self.starts[row], self.starts[row + 1])

    def to_dense(self) -> Array:
        dense = np.zeros(self.shape, np.float32)
        rows = np.repeat(np.arange(len(dense)), np.diff(self.starts))
        np.add.at(dense, (rows, self.columns), 1 if self.values is None else self.values)
        return dense


class Matrix:
    def __init__(self, rows: Array | SparseRows, is_gpu: bool = False) -> None:
        self._rows = rows
        self._is_gpu = is_gpu

    @staticmethod
    def createZero(height: int, width: int, useGpu: bool | None = None) -> "Matrix":
        return Matrix(np.zeros((height, width), np.float32), on_gpu(useGpu))

    @staticmethod
    def createDense(
        data: Sequence[float], height: int, width: int, useGpu: bool | None = None
    ) -> "Matrix":
        return Matrix(converted(data, np.float32).reshape(height, width), on_gpu(useGpu))

    @staticmethod
    def createDenseFromNumpy(
        data: Array, copy: bool = True, useGpu: bool | None = None
    ) -> "Matrix":
        array = accepted(data, np.float32, 2)
        return Matrix(array.copy() if copy else array, on_gpu(useGpu))

    @staticmethod
    def createCpuDenseFromNumpy(data: Array, copy: bool = True) -> "Matrix":
        return Matrix.createDenseFromNumpy(data, copy, useGpu=False)

    @staticmethod
    def createGpuDenseFromNumpy(data: Array) -> "Matrix":
        return Matrix.createDenseFromNumpy(data, useGpu=True)

    @staticmethod
    def createSparse(
        height: int,
        width: int,
        nnz: int,
        isNonVal: bool = True,
        trans: bool = False,
        useGpu: bool | None = None,
    ) -> "Matrix":
        """Empty rows, for `sparseCopyFrom` to fill."""
        if trans:
            raise UnsupportError("a transposed sparse matrix is not supported")
        values = None if isNonVal else np.zeros(0, np.float32)
        rows = SparseRows(width, np.zeros(height + 1, np.int32), np.zeros(0, np.int32), values)
        return Matrix(rows, on_gpu(useGpu))

    def getHeight(self) -> int:
        return int(self._rows.shape[0])

    def getWidth(self) -> int:
        return int(self._rows.shape[1])

    def isSparse(self) -> bool:
        return isinstance(self._rows, SparseRows)

    def isGpu(self) -> bool:
        return self._is_gpu

    def copyToNumpyMat(self) -> Array:
        return self._rows.to_dense() if isinstance(self._rows, SparseRows) else self._rows.copy()

    # ---- Dense only

    def toNumpyMatInplace(self) -> Array:
        if isinstance(self._rows, SparseRows):
            raise UnsupportError("the matrix is sparse")
        return self._rows.view()

    def copyFromNumpyMat(self, data: Array) -> None:
        own = self.toNumpyMatInplace()
        if accepted(data, np.float32, 2).shape != own.shape:
            raise ValueError(f"cannot copy shape {data.shape} into a matrix of shape {own.shape}")
        own[:] = data

    def getData(self) -> list[float]:
        return list(self.toNumpyMatInplace().ravel().tolist())

    def _cell(self, row: int, column: int) -> tuple[int, int]:
        return checked(row, self.getHeight(), "row"), checked(column, self.getWidth(), "column")

    def get(self, row: int, column: int) -> float:
        return float(self.toNumpyMatInplace()[self._cell(row, column)])

    def set(self, row: int, column: int, value: float) -> None:
        self.toNumpyMatInplace()[self._cell(row, column)] = converted(value, np.float32)

    # ---- Sparse only

    def _sparse(self) -> SparseRows:
        if not isinstance(self._rows, SparseRows):
            raise UnsupportError("the matrix is dense")
        return self._rows

    def sparseCopyFrom(
        self, rows: Sequence[int], cols: Sequence[int], values: Sequence[float] = ()
    ) -> None:
        """`rows` has the offset of each row in `cols`, and then their number."""
        own = self._sparse()
        if len(rows) != len(own.starts) or (own.values is not None and len(values) != len(cols)):
            raise ValueError(
                f"{len(rows)} offsets, {len(cols)} columns and {len(values)} values do not make "
                f"{self.getHeight()} sparse rows"
            )
        own.starts, own.columns = converted(rows, np.int32), converted(cols, np.int32)
        if own.values is not None:
            own.values = converted(values, np.float32)

    def getSparseValueType(self) -> int:
        return SPARSE_NON_VALUE if self._sparse().values is None else SPARSE_VALUE

    def getSparseFormat(self) -> int:
        self._sparse()
        return SPARSE_CSR

    def getSparseRowCols(self, row: int) -> list[int]:
        own = self._sparse()
        return list(own.columns[own.entries_of(row)].tolist())

    def getSparseRowColsVal(self, row: int) -> list[tuple[int, float]]:
        own = self._sparse()
        if own.values is None:
            raise UnsupportError("the matrix is binary, and has no values")
        values = own.values[own.entries_of(row)].tolist()
        return list(zip(self.getSparseRowCols(row), values, strict=True))
