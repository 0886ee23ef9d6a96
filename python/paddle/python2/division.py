"""Python 2's `/`, which floors when both sides are integers."""

import sys
from typing import Any

from paddle.log import logger

# Files that are valid in both languages, until their author has been told.
files_to_warn: set[str] = set()


def is_integral(value: Any) -> bool:
    if type(value) is float:
        return False
    dtype = getattr(value, "dtype", None)  # Of NumPy's scalars and arrays.
    return isinstance(value, int) or getattr(dtype, "kind", None) in ("i", "u", "b")


def warn_of_remainder(dividend: Any, divisor: Any) -> None:
    frame = sys._getframe(2)
    if (path := frame.f_code.co_filename) not in files_to_warn:
        return
    remainder = dividend % divisor
    if remainder if isinstance(remainder, int) else remainder.any():
        files_to_warn.remove(path)
        logger.warning(
            "%s:%d: `/` dropped a remainder, as it does in Python 2. Write `//` if that is meant; "
            "if not, add `from __future__ import division` or give --python=3",
            path,
            frame.f_lineno,
        )


def divide(dividend: Any, divisor: Any) -> Any:
    if not (is_integral(divisor) and is_integral(dividend)):
        return dividend / divisor
    quotient = dividend // divisor
    warn_of_remainder(dividend, divisor)
    return quotient


def divide_in_place(dividend: Any, divisor: Any) -> Any:
    if is_integral(divisor) and is_integral(dividend):
        warn_of_remainder(dividend, divisor)
        dividend //= divisor
    else:
        dividend /= divisor
    return dividend
