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
    def __init__(self, array: Array, parameter: "Parameter") -> None:
        super().__init__(array)
        self._parameter = parameter

    def _write(self, values: Array) -> None:
        super()._write(values)
        self._parameter.setValueUpdated()


class GpuBuffer(Vector):
    def __init__(self, machine: Locked, index: int, type: int, size: int) -> None:
        self._machine = machine
        self._place = (index, type)
        self._size = size
        self._is_gpu = True

    def __len__(self) -> int:
        return self._size

    def _read(self) -> Array:
        return np.frombuffer(self._machine.download(*self._place), np.float32)

    def _write(self, values: Array) -> None:
        self._machine.upload(*self._place, values)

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
        """Flat and live. None unless the machine was made with the type or an optimizer uses it."""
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
        """What is written takes effect at once. This only makes a new Trainer keep it, even 0."""
        self._machine.markLoaded(self._index)

    def save(self, path: str | os.PathLike[str]) -> bool:
        self._machine.saveFile(self._index, path)
        return True

    def load(self, path: str | os.PathLike[str]) -> bool:
        project.expect_parameters_in(os.path.dirname(path) or ".")
        self._machine.loadFile(self._index, path)
        return True
