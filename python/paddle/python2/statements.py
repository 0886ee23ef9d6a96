"""Run-time support for Python 2's `print`, `raise` and `class` statements."""

import operator
import sys
from collections.abc import Callable
from typing import Any

from paddle.python2.methods import write
from paddle.python2.strings import as_text

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")

open_lines: set[int] = set()  # The ids of the files that need a space after a `print x,`.


def print_items(file: Any, *items: Any, ends_line: bool = True) -> None:
    file = sys.stdout if file is None else file
    for item in items:
        text = str(as_text(item))
        write(file, " " + text if id(file) in open_lines else text)
        (open_lines.discard if text.endswith(("\n", "\t")) else open_lines.add)(id(file))
    if ends_line:
        write(file, "\n")
        open_lines.discard(id(file))


def exception(kind: Any, value: Any, traceback: Any = None) -> Any:
    """The exception that `raise kind, value, traceback` raises."""
    if value is None:
        value = kind() if isinstance(kind, type) else kind
    elif not isinstance(value, kind):
        value = kind(*value) if isinstance(value, tuple) else kind(value)
    return value.with_traceback(traceback)


def by_cmp(name: str) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        sign = self.__cmp__(other)
        return sign if sign is NotImplemented else getattr(operator, name)(sign, 0)

    return compare


def finish_class(cls: Any) -> Any:
    """Derives missing comparisons from `__cmp__`, and keeps a class with `__eq__` hashable."""
    if not isinstance(cls, type):
        return cls
    if "__eq__" in vars(cls) and vars(cls).get("__hash__") is None:
        cls.__hash__ = super(cls, cls).__hash__  # type: ignore[arg-type,method-assign]
    if "__cmp__" in vars(cls):
        for name in COMPARISONS:
            if f"__{name}__" not in vars(cls):
                setattr(cls, f"__{name}__", by_cmp(name))
    return cls
