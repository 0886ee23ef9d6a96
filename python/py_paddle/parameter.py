"""A machine's parameters, and live views of their buffers."""

import os
from collections.abc import Collection

import numpy as np

from paddle.config.state import Message
from paddle.python2 import project
from py_paddle.arrays import Array
from py_paddle.configs import ParameterConfig
from py_paddle.constants import NUM_PARAMETER_TYPES, PARAMETER_VALUE
from py_paddle.errors import UnsupportError, checked
from py_paddle.locking import Locked
from py_paddle.vectors import Vector


class Memory:
    """Floats that `owner` holds. An array made from this keeps it, and so the owner, alive."""

    def __init__(self, address: int, size: int, owner: object) -> None:
        self.owner = owner
        self.__array_interface__ = {
            "version": 3,
            "data": (address, False),
            "shape": (size,),
            "typestr": "<f4",
        }


class CpuValues(Vector):
    """A view of a parameter's values, which tells the machine of writes."""

    def __init__(self, array: Array, parameter: "Parameter") -> None:
        super().__init__(array)
        self._parameter = parameter

    def _write(self, values: Array) -> None:
        self._parameter._machine.beforeWrite()
        super()._write(values)
        self._parameter.setValueUpdated()

    def __setitem__(self, index: int, value: float) -> None:
        self._parameter._machine.beforeWrite()
        super().__setitem__(index, value)

    def toNumpyArrayInplace(self) -> Array:
        self._parameter._machine.expectWrites()
        return super().toNumpyArrayInplace()


class GpuBuffer(Vector):
    def __init__(self, machine: Locked, index: int, type: int, size: int) -> None:
        self._machine = machine
        self._buffer_id = (index, type)
        self._size = size
        self._is_gpu = True

    def __len__(self) -> int:
        return self._size

    def _read(self) -> Array:
        return np.frombuffer(self._machine.download(*self._buffer_id), np.float32)

    def _write(self, values: Array) -> None:
        self._machine.upload(*self._buffer_id, values)

    def toNumpyArrayInplace(self) -> Array:
        raise UnsupportError("the buffer is on a GPU; use copyToNumpyArray and copyFromNumpyArray")


class Parameter:
    def __init__(
        self, machine: Locked, index: int, config: Message, types: Collection[int]
    ) -> None:
        self._machine = machine
        self._index = index
        self._config = config
        self._types = types

    def __len__(self) -> int:
        return int(self._config.size)

    getSize = __len__

    def getID(self) -> int:
        return self._index

    def getName(self) -> str:
        return str(self._config.name)

    def getConfig(self) -> ParameterConfig:
        return ParameterConfig(self._config)

    def getBuf(self, type: int) -> Vector | None:
        """A flat view. None unless the machine was made with the type or an optimizer uses it."""
        checked(type, NUM_PARAMETER_TYPES, "buffer type")
        if type not in self._types and not self._machine.hasBuffer(self._index, type):
            return None
        if address := self._machine.addressOf(self._index, type):
            array = np.asarray(Memory(address, len(self), self._machine))
            return CpuValues(array, self) if type == PARAMETER_VALUE else Vector(array)
        return GpuBuffer(self._machine, self._index, type, len(self))

    def getBufs(self) -> list[Vector | None]:
        return [self.getBuf(type) for type in range(NUM_PARAMETER_TYPES)]

    def setValueUpdated(self) -> None:
        """Makes a new Trainer keep the values, even zeros. Writes take effect without it."""
        self._machine.markLoaded(self._index)

    def save(self, path: str | os.PathLike[str]) -> bool:
        self._machine.saveFile(self._index, path)
        return True

    def load(self, path: str | os.PathLike[str]) -> bool:
        project.expect_parameters_in(os.path.dirname(path) or ".")
        self._machine.loadFile(self._index, path)
        return True
