"""Gives Python 2's order to the dicts and sets that a library has built, such as a pickle's."""

from types import FunctionType, ModuleType
from typing import Any

from paddle.python2.containers.dicts import inserted
from paddle.python2.containers.sets import FrozenSet, Set

SCALARS = {str, bytes, int, float, bool, type(None)}


def converted(value: Any, seen: dict[int, tuple[Any, Any]] | None = None) -> Any:
    """Converts all that the value refers to, partly in place. Shared objects stay shared."""
    kind = type(value)
    if kind in SCALARS or (kind in (list, tuple) and SCALARS.issuperset(map(type, value))):
        return value
    seen = {} if seen is None else seen
    if id(value) in seen:
        return seen[id(value)][1]

    if kind is dict:
        result: Any = inserted(value)
    elif kind in (set, frozenset):
        result = (Set if kind is set else FrozenSet)(iter(value))
    elif kind is tuple:
        result = tuple([converted(item, seen) for item in value])
    else:
        result = value
    seen[id(value)] = value, result  # The first keeps its id from being used again.

    if isinstance(result, list):
        result[:] = [converted(item, seen) for item in result]
    elif isinstance(result, dict):
        convert_values(result, seen)
    if kind.__dictoffset__ and not isinstance(value, type | FunctionType | ModuleType):
        convert_values(vars(value), seen)
    return result


def convert_values(owner: dict[Any, Any], seen: dict[int, tuple[Any, Any]]) -> None:
    if not SCALARS.issuperset(map(type, dict.values(owner))):
        for key, item in list(dict.items(owner)):
            dict.__setitem__(owner, key, converted(item, seen))
