"""Python 2's `/`, which floors when both sides are integers."""

from typing import Any


def is_integral(value: Any) -> bool:
    if type(value) is float:
        return False
    dtype = getattr(value, "dtype", None)  # Of NumPy's scalars and arrays.
    return isinstance(value, int) or getattr(dtype, "kind", None) in ("i", "u", "b")


def divide(dividend: Any, divisor: Any) -> Any:
    if is_integral(divisor) and is_integral(dividend):
        return dividend // divisor
    return dividend / divisor


def divide_in_place(dividend: Any, divisor: Any) -> Any:
    if is_integral(divisor) and is_integral(dividend):
        dividend //= divisor
    else:
        dividend /= divisor
    return dividend
