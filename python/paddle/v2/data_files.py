"""Reads the archives and pickles of data sets. Nothing is unpacked to disk, and no code is run."""

import codecs
import gzip
import lzma
import pickle
import posixpath
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from paddle.errors import UserError
from paddle.python2 import pickles
from paddle.python2.strings import Binary, as_bytes

DAMAGE = (
    *(EOFError, LookupError, OSError, ValueError, lzma.LZMAError, pickle.UnpicklingError),
    *(tarfile.TarError, zipfile.BadZipFile, zlib.error),
)
PLAIN_KINDS = "biufcSU"  # Of NumPy's dtypes: those that hold no Python object.


@contextmanager
def reading(what: str) -> Iterator[None]:
    """Names the file, or the place in it, in an error that its contents cause."""
    try:
        yield
    except DAMAGE as error:
        if isinstance(error, OSError) and error.filename:
            raise
        cause = "it is cut off, or is no tar file" if type(error) is tarfile.ReadError else error
        raise UserError(f"cannot read {what}: {cause}") from None


def decompressed(data: bytes) -> bytes:
    """Some browsers decompress a gzip file and keep its name."""
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def lines_of(text: bytes) -> list[bytes]:
    lines = text.removeprefix(codecs.BOM_UTF8).split(b"\n")
    return lines if lines[-1] else lines[:-1]


def tar_members(
    path: str, is_wanted: Callable[[str], object], description: str
) -> Iterator[tuple[str, bytes]]:
    """The names and contents of the wanted files, in the archive's order. There must be one.

    A name may be wanted with or without its leading "./". macOS's "._" files are passed over.
    """
    count = 0
    with reading(path), tarfile.open(path) as archive:
        for member in archive:
            if not member.isfile() or posixpath.basename(member.name).startswith("._"):
                continue
            if name := next(filter(is_wanted, (member.name, member.name.removeprefix("./"))), None):
                contents: Any = archive.extractfile(member)
                count += 1
                yield name, contents.read()
        stream: Any = archive.fileobj
        while stream.read(1 << 20):  # A compressed file's checksum is at its end.
            pass
    if not count:
        raise UserError(f"{path} lacks {description}")


def tar_files(path: str, *endings: str) -> list[bytes]:
    """The contents of the first member whose name has each ending."""
    members = list(tar_members(path, lambda name: name.endswith(endings), " and ".join(endings)))
    found = {end: data for name, data in members[::-1] for end in endings if name.endswith(end)}
    if missing := [ending for ending in endings if ending not in found]:
        raise UserError(f"{path} lacks {missing[0]}")
    return [found[ending] for ending in endings]


def plain_dtype(code: Any, *flags: Any) -> Any:
    if (dtype := np.dtype(str(code), copy=True)).kind not in PLAIN_KINDS:
        raise pickle.UnpicklingError(f"it holds an array of {dtype}, and not of numbers or text")
    return dtype


def array_from(data: Any, dtype: Any, shape: Any = -1, order: Any = "C") -> Any:
    if not isinstance(dtype, np.dtype):
        raise pickle.UnpicklingError("it holds an array without a dtype")
    return np.frombuffer(as_bytes(data), dtype).reshape(shape, order=order).copy(order)


class DataUnpickler(pickles.Unpickler):
    """Builds only numbers, strings, containers and NumPy's arrays of numbers or text."""

    MAKERS: dict[tuple[str, str], Any] = {
        **{("builtins", kind.__name__): kind for kind in (complex, dict, frozenset, list, set)},
        ("builtins", "bytes"): lambda: b"",
        ("_codecs", "encode"): lambda text, encoding: str.encode(text, "latin1"),
        ("numpy", "dtype"): plain_dtype,
        ("numpy", "ndarray"): None,  # Only ever an argument of `_reconstruct`.
        ("numpy", "_frombuffer"): array_from,
        ("numpy", "_reconstruct"): lambda *ignored: np.empty(0),
        ("numpy", "scalar"): lambda dtype, data: array_from(data, dtype)[0],
        ("paddle", "Binary"): Binary,
    }

    def find_class(self, module: str, name: str) -> Any:
        key = (module.partition(".")[0].replace("__builtin__", "builtins"), name)
        if key not in self.MAKERS:
            raise pickle.UnpicklingError(f"it asks for {module}.{name}, which is not plain data")
        return self.MAKERS[key]

    def load_build(self) -> None:
        target, state = self.stack[-2:]
        if isinstance(target, np.dtype):  # Only its byte order is taken from the file.
            self.stack[-1] = target.newbyteorder(state[1]).__reduce__()[2]
        elif not isinstance(target, np.ndarray):
            raise pickle.UnpicklingError("it sets an object's state, which plain data does not")
        super().load_build()

    dispatch = {**pickles.Unpickler.dispatch, pickle.BUILD[0]: load_build}  # type: ignore[dict-item]


def load_pickle(file: Any) -> Any:
    """Loads plain data, as Python 2 or Python 3 wrote it."""
    try:
        return DataUnpickler(file).load()
    except (AttributeError, EOFError, KeyError, TypeError, struct.error):
        raise pickle.UnpicklingError("it is cut off, or is no pickle of plain data") from None
