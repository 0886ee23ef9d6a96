"""Files in an undecided file: Python 2's, with strings that serve both dialects."""

import codecs
import csv
import io
from collections.abc import Callable, Iterator
from typing import Any

from paddle.python2 import files, pickles
from paddle.python2.strings import ESCAPED_BYTE, as_bytes
from paddle.python2.undecided.difference import dialect_for
from paddle.python2.undecided.text import BY_BYTES, Bytes, Text, mark_text, new_form, text_of

RETURN = ord("\r")
LOOKAHEAD = 4096


def line_of(data: bytes) -> str:
    """As in Python 3, `\\r\\n` is read as `\\n`. As in Python 2, a lone `\\r` ends no line."""
    if RETURN in data:
        if data.endswith(b"\r\n"):
            data = data[:-2] + b"\n"
        elif not data.endswith(b"\n") and RETURN in data[:-1]:  # As in a file that has no other.
            dialect_for("a lone `\\r` ends a line in Python 3, and not in Python 2")
    return data.decode() if data.isascii() else text_of(data)


def adapted(file: Any) -> Any:
    if isinstance(file, files.File):
        file.convert_line = line_of if file.holds_text else Bytes
    return file


def open_file(file: Any, mode: str = "r", buffering: int = -1, **options: Any) -> Any:
    return adapted(files.open_file(file, mode, buffering, **options))


def open_gzip(filename: Any, mode: str = "rb", *arguments: Any, **options: Any) -> Any:
    file = files.open_gzip(filename, mode, *arguments, **options)
    if isinstance(file, files.File):
        file.holds_text = "t" in mode
    return adapted(file)


def open_coded(name: Any, mode: str = "r", encoding: Any = None, *rest: Any, **options: Any) -> Any:
    """`codecs.open`, which without an encoding is `open`."""
    return (
        codecs.open(name, mode, encoding, *rest, **options) if encoding else open_file(name, mode)
    )


def opener(kind: type) -> Callable[..., Any]:
    return lambda *arguments, **options: adapted(kind(*arguments, **options))


def begins_text(data: bytes, file: Any) -> bool:
    """Python 2 also read binary files without "b", which Python 3 fails to decode."""
    ahead = data + (file.peek(LOOKAHEAD) if hasattr(file, "peek") else b"")
    text = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(ahead)
    return 0 not in ahead and not ESCAPED_BYTE.search(text)


def reading(name: str) -> Callable[..., Any]:
    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        data = getattr(owner, name)(*arguments, **keywords)
        if type(data) is not bytes:
            return data
        if not getattr(owner, "holds_text", False) or 0 in data:
            return Bytes(data)
        if name == "readline":
            return line_of(data)
        if arguments == (len(data),) and not data.isascii() and begins_text(data, owner):
            dialect_for(f"the count of `read` {BY_BYTES}")
        text = text_of(data)
        is_binary = arguments or ESCAPED_BYTE.search(text)
        return text if is_binary else text.replace("\r\n", "\n")

    return call


class CsvReader:
    """A `csv.reader` whose cells are the same kind of text as the lines."""

    def __init__(self, lines: Any, *arguments: Any, **options: Any) -> None:
        self.is_marked = False
        self.reader = csv.reader(map(self.watched, lines), *arguments, **options)

    def watched(self, line: Any) -> Any:
        line = new_form(line)
        self.is_marked |= type(line) is Text
        return line

    def __iter__(self) -> Iterator[list[str]]:
        return self

    def __next__(self) -> Any:
        self.is_marked = False
        row = next(self.reader)
        return mark_text(row) if self.is_marked else row

    def __getattr__(self, name: str) -> Any:
        return getattr(self.reader, name)


class DictReader(csv.DictReader):  # type: ignore[type-arg]
    def __init__(self, f: Any, *arguments: Any, **options: Any) -> None:
        super().__init__(f, *arguments, **options)
        self.reader = CsvReader(f, self.reader.dialect)  # type: ignore[assignment]


class Unpickler(pickles.Unpickler):
    def _decode_string(self, data: bytes) -> Any:
        return Bytes(data) if 0 in data else text_of(data)


class BytesIO(io.BytesIO):
    """It also takes a string, which in Python 2 held bytes."""

    def __init__(self, initial_bytes: Any = b"") -> None:
        super().__init__(as_bytes(initial_bytes))
