"""A whole-valued float as an index or a slice bound, which NumPy took until 1.12.

`owner[index]` becomes `indexable(owner)[index]`, unless the index cannot hold a float.
"""

import ast
import sys
from typing import Any

from paddle.python2.containers import dicts

NEVER_FLOAT = frozenset({int, str})
NEVER_ARRAY = frozenset({dict, list, str, tuple, dicts.Counter, dicts.DefaultDict, dicts.Dict})
KEEPING_INTEGERS = ast.Add | ast.FloorDiv | ast.Mod | ast.Mult | ast.Sub | ast.USub


def whole(index: Any) -> Any:
    if isinstance(index, tuple):
        return tuple(map(whole, index))
    if isinstance(index, slice):
        return slice(whole(index.start), whole(index.stop), whole(index.step))
    is_float = isinstance(index, float | sys.modules["numpy"].floating)
    return int(index) if is_float and float(index).is_integer() else index


class FloatIndexed:
    __slots__ = ("array",)

    def __init__(self, array: Any) -> None:
        self.array = array

    def __getitem__(self, index: Any) -> Any:
        try:
            return self.array[index]
        except (IndexError, TypeError):
            pass
        return self.array[whole(index)]

    def __setitem__(self, index: Any, value: Any) -> None:
        try:
            self.array[index] = value
            return
        except (IndexError, TypeError):
            pass
        self.array[whole(index)] = value


def indexable(owner: Any) -> Any:
    if type(owner) in NEVER_ARRAY:  # Faster than `isinstance`.
        return owner
    numpy = sys.modules.get("numpy")
    return FloatIndexed(owner) if numpy and isinstance(owner, numpy.ndarray) else owner


HELPERS = {"exact_type": type, "indexable": indexable, "NEVER_FLOAT": NEVER_FLOAT}


def deciding_names(index: ast.expr | None, integer_functions: set[str]) -> set[str] | None:
    """The variables that, if they are NEVER_FLOAT, keep floats out of the index. None: unknown."""
    parts: list[Any]
    match index:
        case None:
            return set()
        case ast.Constant(value):
            return None if isinstance(value, float) else set()
        case ast.Name(name):
            return {name}
        case ast.Call(ast.Name(name)) if name in integer_functions:
            return set()
        case ast.BinOp(left, op, right) if isinstance(op, KEEPING_INTEGERS):
            parts = [left, right]
        case ast.UnaryOp(op, operand) if isinstance(op, KEEPING_INTEGERS):
            parts = [operand]
        case ast.Slice(lower, upper, step):
            parts = [lower, upper, step]
        case ast.Tuple(items):
            parts = items
        case _:
            return None
    names: set[str] = set()
    for part in parts:
        if (found := deciding_names(part, integer_functions)) is None:
            return None
        names |= found
    return names
