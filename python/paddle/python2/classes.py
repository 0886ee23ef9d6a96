"""What a class got from Python 2 without asking."""

import operator
from collections.abc import Callable
from typing import Any

COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")


def by_cmp(name: str) -> Callable[[Any, Any], Any]:
    def compare(self: Any, other: Any) -> Any:
        sign = self.__cmp__(other)
        return sign if sign is NotImplemented else getattr(operator, name)(sign, 0)

    return compare


def finish_class(cls: Any) -> Any:
    """`__cmp__` serves for each comparison that is not defined, and `__eq__` leaves the hash."""
    if not isinstance(cls, type):
        return cls
    if "__eq__" in vars(cls) and vars(cls).get("__hash__") is None:
        cls.__hash__ = super(cls, cls).__hash__  # type: ignore[arg-type,method-assign]
    if "__cmp__" in vars(cls):
        for name in COMPARISONS:
            if f"__{name}__" not in vars(cls):
                setattr(cls, f"__{name}__", by_cmp(name))
    return cls
