"""Python 2's files. They stay binary for the libraries that they are handed to, so that NumPy
shares their position. Their lines are text, and `methods` converts what the user's code reads."""

import bz2
import gzip
import io
import os
from collections.abc import Iterator
from operator import methodcaller
from typing import Any

from paddle.python2.strings import as_bytes

decode_line = methodcaller("decode", "ascii", "surrogateescape")


class File:
    """A mixin that precedes a binary file class."""

    holds_text = False  # Whether it was opened without "b".
    convert_line: Any = decode_line
    readline: Any

    def __iter__(self) -> Iterator[Any]:
        return map(self.convert_line, iter(self.readline, b""))

    def __next__(self) -> Any:
        return next(iter(self))

    def write(self, data: Any) -> Any:
        return super().write(as_bytes(data))  # type: ignore[misc]


class Reader(File, io.BufferedReader):
    pass


class Writer(File, io.BufferedWriter):
    pass


class Updater(File, io.BufferedRandom):
    pass


class GzipFile(File, gzip.GzipFile):
    pass


class BZ2File(File, bz2.BZ2File):
    pass


class StringIO(File, io.BytesIO):
    holds_text = True

    def __init__(self, data: Any = b"") -> None:
        super().__init__(as_bytes(data))


def open_file(name: Any, mode: str = "r", buffering: int = -1, **options: Any) -> Any:
    if options:  # Such as an encoding, in a file that --python=2 has forced.
        return open(name, mode, buffering, **options)
    if "U" in mode:
        return open(name, encoding="ascii", errors="surrogateescape")
    raw = io.FileIO(name, "".join(dict.fromkeys(mode.replace("t", ""))).replace("rw", "r"))
    file = (Updater if "+" in mode else Reader if "r" in mode else Writer)(raw)
    file.holds_text = "b" not in mode
    return file


def open_as_io(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
    """`io.open`, whose text was Unicode even then."""
    return open_file(file, mode) if "b" in mode else open(file, mode, *arguments, **options)


def open_pipe(*arguments: Any) -> Any:
    pipe: Any = os.popen(*arguments)
    pipe.reconfigure(encoding="ascii", errors="surrogateescape", newline="\n")
    return pipe


def open_gzip(filename: Any, mode: str = "rb", compresslevel: int = 9, **options: Any) -> Any:
    if options:  # Such as an encoding, which only Python 3 takes.
        return gzip.open(filename, mode, compresslevel, **options)
    is_open = hasattr(filename, "read") or hasattr(filename, "write")
    source = {"fileobj" if is_open else "filename": filename}
    file = GzipFile(mode=mode.replace("t", ""), compresslevel=compresslevel, **source)
    file.holds_text = "b" not in mode
    return file
