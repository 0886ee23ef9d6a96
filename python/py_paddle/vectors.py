"""Vectors of floats and of integers."""

from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np

from paddle.host.packing import items_of
from py_paddle.arrays import Array, accepted, converted, on_gpu
from py_paddle.errors import checked


class Numbers:
    DTYPE: ClassVar[type]

    def __init__(self, array: Array, is_gpu: bool = False) -> None:
        self._array = array
        self._is_gpu = is_gpu

    @classmethod
    def createZero(cls, size: int, useGpu: bool | None = None) -> Self:
        return cls(np.zeros(size, cls.DTYPE), on_gpu(useGpu))

    @classmethod
    def create(cls, data: Iterable[float], useGpu: bool | None = None) -> Self:
        return cls(converted(items_of(data, "numbers"), cls.DTYPE), on_gpu(useGpu))

    @classmethod
    def createVectorFromNumpy(
        cls, data: Array, copy: bool = True, useGpu: bool | None = None
    ) -> Self:
        array = accepted(data, cls.DTYPE, 1)
        return cls(array.copy() if copy else array, on_gpu(useGpu))

    @classmethod
    def createCpuVectorFromNumpy(cls, data: Array, copy: bool = True) -> Self:
        return cls.createVectorFromNumpy(data, copy, useGpu=False)

    @classmethod
    def createGpuVectorFromNumpy(cls, data: Array) -> Self:
        return cls.createVectorFromNumpy(data, useGpu=True)

    def _read(self) -> Array:
        return self._array

    def _write(self, values: Array) -> None:
        self._array[:] = values

    def __len__(self) -> int:
        return len(self._array)

    def __getitem__(self, index: int) -> Any:
        return self._read()[checked(index, len(self), "item")].item()

    def __setitem__(self, index: int, value: float) -> None:
        values = self._read()
        values[checked(index, len(self), "item")] = converted(value, self.DTYPE)
        self._write(values)

    def isGpu(self) -> bool:
        return self._is_gpu

    def getData(self) -> list[Any]:
        return list(self._read().tolist())

    def toNumpyArrayInplace(self) -> Array:
        return self._array.view()

    def copyToNumpyArray(self) -> Array:
        return self._read().copy()

    def copyFromNumpyArray(self, data: Array) -> None:
        if len(accepted(data, self.DTYPE, 1)) != len(self):
            raise ValueError(f"cannot copy {len(data)} numbers into a vector of {len(self)}")
        self._write(data)


class Vector(Numbers):
    DTYPE = np.float32

    def copyFrom(self, source: "Vector") -> None:
        self.copyFromNumpyArray(source._read())


class IVector(Numbers):
    DTYPE = np.int32
