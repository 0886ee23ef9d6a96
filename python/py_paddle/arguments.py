"""The inputs or the outputs of a batch."""

import numbers
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from py_paddle.errors import checked
from py_paddle.matrix import Matrix
from py_paddle.slot import Slot
from py_paddle.vectors import IVector


def accessors(field: str, kind: type) -> tuple[Callable[..., Any], Callable[..., None]]:
    """The getter and the setter of one field of a slot. Neither copies."""

    def get(self: "Arguments", index: int = 0) -> Any:
        return getattr(self._slot(index), field)

    def set(self: "Arguments", index: int, item: object) -> None:
        if not isinstance(item, kind):
            raise TypeError(f"expected a {kind.__name__}, but got {type(item).__name__}")
        setattr(self._slot(index), field, item)

    return get, set


class Arguments:
    """A list of slots, in the order of the model's inputs or outputs."""

    def __init__(self, slots: Iterable[Slot] = ()) -> None:
        self._slots = list(slots)

    @staticmethod
    def createArguments(count: int) -> "Arguments":
        return Arguments(Slot() for _ in range(count))

    def _slot(self, index: int) -> Slot:
        return self._slots[checked(index, len(self._slots), "slot")]

    def _as_inputs(self) -> list[tuple[Any, ...]]:
        return [slot.as_input(position) for position, slot in enumerate(self._slots)]

    def resize(self, count: int) -> None:
        self._slots = self._slots[:count] + [Slot() for _ in range(count - len(self._slots))]

    def getSlotNum(self) -> int:
        return len(self._slots)

    def getBatchSize(self, index: int = 0) -> int:
        """The number of rows."""
        slot = self._slot(index)
        return slot.value.getHeight() if slot.value else len(slot.ids or ())

    def sum(self) -> float:
        """Of all values of all slots. For the outputs of cost layers, that is the batch's cost."""
        values = (slot.value.toNumpyMatInplace() for slot in self._slots if slot.value)
        return float(sum(value.sum(dtype=np.float64) for value in values))

    getSlotValue, setSlotValue = accessors("value", Matrix)
    getSlotIds, setSlotIds = accessors("ids", IVector)
    getSlotIn, setSlotIn = accessors("scores", Matrix)
    getSlotGrad, setSlotGrad = accessors("gradient", Matrix)
    getSlotSequenceStartPositions, setSlotSequenceStartPositions = accessors("starts", IVector)
    getSlotSubSequenceStartPositions, setSlotSubSequenceStartPositions = accessors(
        "sub_starts", IVector
    )
    getSlotSequenceDim, setSlotSequenceDim = accessors("sequence_sides", IVector)
    getSlotFrameHeight, setSlotFrameHeight = accessors("frame_height", numbers.Integral)
    getSlotFrameWidth, setSlotFrameWidth = accessors("frame_width", numbers.Integral)
