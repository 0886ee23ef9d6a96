"""`/` and rounding in an undecided file."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.python2 import project
from paddle.python2.division import is_integral
from paddle.python2.names import round_away_from_zero
from paddle.python2.undecided.difference import dialect_for_number


class Rounded(int):
    """An `int` in Python 3 and a `float` in Python 2, so that `/` keeps its remainder in both."""

    def __reduce__(self) -> Any:
        return int, (int(self),)


def floors(dividend: Any, divisor: Any) -> bool:
    if not (is_integral(divisor) and is_integral(dividend)):
        return False
    if Rounded in (type(dividend), type(divisor)):
        return False
    remainder = dividend % divisor
    if not (remainder if isinstance(remainder, int) else remainder.any()):
        return True
    return dialect_for_number("`/` drops a remainder in Python 2, and keeps it in Python 3") == 2


def divide(dividend: Any, divisor: Any) -> Any:
    if type(dividend) is float or not floors(dividend, divisor):
        return dividend / divisor
    quotient = dividend // divisor
    if isinstance(quotient, int) or project.current().dialect() == 2:
        return quotient
    # NumPy's integers would go on to wrap around or to truncate, where Python 3's floats do not.
    if not quotient.ndim:
        return int(quotient)
    return quotient if (dividend % divisor).any() else dividend / divisor


def divide_as_index(dividend: Any, divisor: Any, indexed: Any = ()) -> Any:
    """For a count or a position, where only Python 2's integer works. A dict takes a float too."""
    is_sequence = isinstance(indexed, Sequence) or hasattr(indexed, "__array_interface__")
    if is_sequence and is_integral(dividend) and is_integral(divisor):
        return dividend // divisor
    return divide(dividend, divisor)


def divide_for_int(dividend: Any, divisor: Any) -> Any:
    """For `int(a / b)`, which drops the remainder in both. They differ below zero."""
    quotient = dividend / divisor
    if is_integral(dividend) and is_integral(divisor) and dividend // divisor != int(quotient):
        return divide(dividend, divisor)
    return quotient


def divide_in_place(dividend: Any, divisor: Any) -> Any:
    if floors(dividend, divisor):
        dividend //= divisor
    else:
        dividend /= divisor
    return dividend


def round_either(number: Any, ndigits: int | None = None) -> Any:
    """The two differ only halfway between two results."""
    result = round(number, ndigits)
    digits = ndigits or 0
    if math.isclose(abs(float(number) - float(result)), 0.5 * 10.0**-digits, rel_tol=1e-3):
        old = round_away_from_zero(number, digits)
        difference = f"`round` takes {number} to {old} in Python 2, and to {result} in Python 3"
        if old != round(float(number), digits) and dialect_for_number(difference) == 2:
            result = type(result)(old)
    return Rounded(result) if type(result) is int else result


MATH = {"ceil": lambda x: Rounded(math.ceil(x)), "floor": lambda x: Rounded(math.floor(x))}
