"""Lets a class of ours take the place of a built-in one in a Python 2 file."""

from abc import ABCMeta
from collections.abc import Callable
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

NATIVE: dict[type, type] = {}  # By stand-in.
STAND_INS: dict[type, type] = {}  # By native class.


class StandIn(ABCMeta):
    """A metaclass under which instances of the native class pass `isinstance` too."""

    def __instancecheck__(cls, instance: Any) -> bool:
        return cls.__subclasscheck__(type(instance))

    def __subclasscheck__(cls, subclass: type) -> bool:
        return cls in subclass.__mro__ or NATIVE.get(cls) in subclass.__mro__


def stands_for(native: type) -> Callable[[Class], Class]:
    def register(stand_in: Class) -> Class:
        NATIVE[stand_in], STAND_INS[native] = native, stand_in
        stand_in.__name__ = native.__name__
        return stand_in

    return register


def type_of(value: Any) -> type:
    """For `type(value) is dict`."""
    return STAND_INS.get(type(value), type(value))
