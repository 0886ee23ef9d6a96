"""`/` and rounding in an undecided file."""

import math
from typing import Any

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
    return dividend // divisor if floors(dividend, divisor) else dividend / divisor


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
