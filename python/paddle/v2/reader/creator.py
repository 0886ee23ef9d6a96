"""Readers of an array and of a text file."""

import codecs
from collections.abc import Iterator
from typing import Any

from paddle.v2.caller import Caller
from paddle.v2.reader.decorator import Reader

__all__ = ["np_array", "text_file"]


def np_array(x: Any) -> Reader:
    """The slices of an array along its first axis. An array without axes is its own only item."""
    return lambda: iter(x if x.ndim else [x])


def text_file(path: Any) -> Reader:
    """The lines of a file, without their ends. Python 2 keeps a "\\r" and a byte order mark."""
    caller = Caller()

    def lines() -> Iterator[str]:
        with open(path, "rb") as file:
            for number, line in enumerate(file):
                line = line.removesuffix(b"\n")
                if not caller.is_python2:
                    line = line.removesuffix(b"\r").removeprefix(b"" if number else codecs.BOM_UTF8)
                yield caller.text(line)

    return lines
