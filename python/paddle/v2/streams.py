"""The open files that programs hand to paddle.v2."""

import io
from typing import IO, Any

File = IO[Any] | io.IOBase


def binary(file: File) -> Any:
    """The bytes under a file, which Python 2's programs often open without "b"."""
    if isinstance(file, io.TextIOWrapper):
        file.flush()
        return file.buffer
    if isinstance(file, io.TextIOBase) or not (hasattr(file, "read") or hasattr(file, "write")):
        raise TypeError(f"expected an open binary file, but got {file!r}")
    return file


def name_of(file: File) -> str:
    name = getattr(file, "name", None)
    return name if name and isinstance(name, str) else "the file"
