"""Python 2's `str`, which is text and bytes at once.

As text it is a `str` with one character for each byte, where those above 127 are the lone
surrogates of `surrogateescape`. These have no case and are neither letters nor blanks, just as in
Python 2, and paths and streams turn them back into the same bytes.
"""

import re
from collections.abc import Iterator
from typing import Any

ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


def as_text(value: Any) -> Any:
    """Bytes as a `str`, and anything else as it is."""
    return value.decode("ascii", "surrogateescape") if isinstance(value, bytes) else value


def as_bytes(value: Any) -> Any:
    """A `str` as bytes, and anything else as it is."""
    return value.encode("utf-8", "surrogateescape") if isinstance(value, str) else value


def as_unicode(text: str | bytes) -> str:
    """For protobuf and messages, which cannot hold escaped bytes."""
    return str(as_bytes(text).decode(errors="backslashreplace"))


def as_old_text(text: str) -> str:
    """What Python 2 had in place of Python 3's text, such as a file's name: its bytes."""
    return text if text.isascii() else str(as_text(as_bytes(text)))


def text_or_binary(data: bytes) -> "str | Binary":
    """Guesses which the data is: binary if it has a NUL, and otherwise text."""
    return Binary(data) if 0 in data else as_text(data)


class Binary(bytes):
    """Bytes whose operators also accept a `str`. The `methods` module handles method calls."""

    def __str__(self) -> str:
        return str(as_text(self))

    def __format__(self, specification: str) -> str:
        return format(str(self), specification)

    def __hash__(self) -> int:
        return hash(str(self))

    def __eq__(self, other: object) -> bool:
        return super().__eq__(as_bytes(other))

    def __ne__(self, other: object) -> bool:
        return super().__ne__(as_bytes(other))

    def __contains__(self, part: Any) -> bool:
        return super().__contains__(as_bytes(part))

    def __add__(self, other: Any) -> "Binary":
        return type(self)(super().__add__(as_bytes(other)))

    def __radd__(self, other: Any) -> "Binary":
        return type(self)(as_bytes(other)) + self

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return type(self)([found] if isinstance(found, int) else found)

    def __iter__(self) -> Iterator[Any]:
        return iter(str(self))
