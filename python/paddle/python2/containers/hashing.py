"""`hash()` of 64-bit CPython 2.7, without its -R option. Values are unsigned but for `old_hash`."""

import datetime
import math
import numbers
import zlib
from collections.abc import Callable, Iterable
from typing import Any

from paddle.python2.containers import order_watch
from paddle.python2.strings import as_bytes

WORD = 2**64 - 1
MULTIPLIER = 1000003
HASH_OF_NONE = 0x5BD1E9  # In Python 2 it was an address, which each build had its own of.


class HashedByAddress(Exception):
    """Python 2 gave such a key another hash in each run."""


def not_minus_one(value: int) -> int:
    """CPython reserves the hash -1 for errors, and uses -2 instead."""
    return WORD - 1 if value == WORD else value


def hash_codes(codes: bytes | list[int]) -> int:
    if not codes:
        return 0
    value = codes[0] << 7
    for code in codes:
        value = (value * MULTIPLIER & WORD) ^ code
    return not_minus_one(value ^ len(codes))


def hash_text(text: str) -> int:
    """A `str` is hashed by its bytes and a `unicode` by its code points, with one formula."""
    try:
        return hash_codes(text.encode("latin-1", "surrogateescape"))
    except UnicodeEncodeError:
        return hash_codes(list(map(ord, text)))


def hash_integer(number: int) -> int:
    reduced = (abs(number) - 1) % WORD + 1 if number else 0
    return not_minus_one((reduced if number > 0 else -reduced) & WORD)


def hash_float(number: float) -> int:
    if number.is_integer():
        return hash_integer(int(number))
    if not math.isfinite(number):
        return {math.inf: 314159, -math.inf: -271828 & WORD}.get(number, 0)
    mantissa, exponent = math.frexp(number)
    rest, high = math.modf(mantissa * 2**31)
    return not_minus_one((int(high) + int(rest * 2**31) + (exponent << 15)) & WORD)


def hash_tuple(items: tuple[Any, ...]) -> int:
    value, multiplier, left = 0x345678, MULTIPLIER, len(items)
    for item in items:
        left -= 1
        value = (value ^ unsigned_hash(item)) * multiplier & WORD
        multiplier += 82520 + 2 * left
    return not_minus_one((value + 97531) & WORD)


def hash_set(items: Iterable[Any]) -> int:
    hashes = list(map(unsigned_hash, items))
    value = 1927868237 * (len(hashes) + 1)
    for item in hashes:
        value ^= (item ^ item << 16 ^ 89869747) * 3644798167
    value = (value * 69069 + 907133923) & WORD
    return 590923713 if value == WORD else value


BY_TYPE: dict[type, Any] = {
    str: hash_text,
    int: hash_integer,
    float: hash_float,
    tuple: hash_tuple,
    frozenset: hash_set,
    type(None): lambda _: HASH_OF_NONE,
}
BY_METHOD = {
    kind.__hash__: function for kind, function in BY_TYPE.items() if kind is not type(None)
}


def unsigned_hash(key: Any) -> int:
    kind: Any = type(key)
    if function := BY_TYPE.get(kind) or BY_METHOD.get(kind.__hash__):
        return function(key)  # type: ignore[no-any-return]
    if isinstance(key, bytes):
        return hash_codes(memoryview(key).tobytes())
    if isinstance(key, numbers.Integral):
        return hash_integer(int(key))
    if isinstance(key, numbers.Complex):
        number = complex(key)
        return not_minus_one(
            (hash_float(number.real) + MULTIPLIER * hash_float(number.imag)) & WORD
        )
    if isinstance(key, set):
        return hash_set(key)
    if isinstance(key, str) and kind.__module__ == "numpy":
        return hash_text(key)
    if kind is datetime.date:
        return hash_tuple(key.__reduce__()[1])
    if kind is datetime.datetime and key.tzinfo is None:
        return hash_codes(key.__reduce__()[1][0])
    if kind.__hash__ is object.__hash__:
        raise HashedByAddress
    hash(key)  # Refuses what has none.
    value = key.__hash__()
    return not_minus_one(value & WORD) if -(2**63) <= value < 2**63 else hash_integer(value)


def old_hash(key: Any, /) -> int:
    if order_watch.is_unused:
        order_watch.note_use()
    native = hash(key)
    try:
        value = unsigned_hash(key)
    except HashedByAddress:
        return native
    return value - 2**64 if value >= 2**63 else value


def checksums(choose: Callable[[Any, int, int], int]) -> dict[str, dict[str, Any]]:
    """Overrides for crc32 and adler32, which were signed in Python 2. Providers hash words with
    them.

    `choose` gets the data, Python 2's result and Python 3's.
    """

    def adapted(function: Callable[..., int]) -> Callable[..., int]:
        def call(data: Any, *start: int) -> int:
            value = function(as_bytes(data), *start)
            return choose(data, value - (value >> 31 << 32), value)

        return call

    crc32 = {"crc32": adapted(zlib.crc32)}
    return {"binascii": crc32, "zlib": {**crc32, "adler32": adapted(zlib.adler32)}}
