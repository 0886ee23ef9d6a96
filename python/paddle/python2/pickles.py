"""Loads Python 2's pickles, in which keys, text and binary data are all one kind of string."""

import io
import pickle
from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from paddle.python2.strings import Binary, as_bytes, text_or_binary

PICKLED_AS_RAW_BYTES = ("numpy", "datetime")


# The pure-Python unpickler, since no `encoding` of the C one suits keys, text and binary data.
class Unpickler(pickle._Unpickler):
    """A subclass may choose what strings, classes and the whole result become."""

    classes: ClassVar[dict[Any, type]] = {}
    stack: list[Any]

    @staticmethod
    def finished(value: Any) -> Any:
        return value

    def load(self) -> Any:
        return self.finished(super().load())

    def find_class(self, module: str, name: str) -> Any:
        return replaced(super().find_class(module, name), self.classes)

    def _decode_string(self, data: bytes) -> Any:
        return text_or_binary(data)

    def restore_raw_bytes(self, receiver: Any) -> None:
        """In the tuple on top of the stack, if it is meant for a class that wants them."""
        package = (getattr(receiver, "__module__", None) or "").partition(".")[0]
        if package in PICKLED_AS_RAW_BYTES and type(self.stack[-1]) is tuple:
            self.stack[-1] = tuple(
                as_bytes(item) if isinstance(item, str) and not item.isascii() else item
                for item in self.stack[-1]
            )

    def load_build(self) -> None:
        self.restore_raw_bytes(type(self.stack[-2]))
        super().load_build()  # type: ignore[misc]

    def load_reduce(self) -> None:
        self.restore_raw_bytes(self.stack[-2])
        super().load_reduce()  # type: ignore[misc]

    dispatch = {
        **pickle._Unpickler.dispatch,
        pickle.BUILD[0]: load_build,  # type: ignore[dict-item]
        pickle.REDUCE[0]: load_reduce,  # type: ignore[dict-item]
    }


def replaced(found: Any, classes: dict[Any, type]) -> Any:
    return classes.get(found, found) if isinstance(found, type) else found


class AsciiUnpickler(pickle.Unpickler):
    """Many times faster, but it fails on a string of Python 2's that is beyond ASCII."""

    classes: dict[Any, type]

    def find_class(self, module: str, name: str) -> Any:
        return replaced(super().find_class(module, name), self.classes)


def load(file: Any, *, kind: type[Unpickler] = Unpickler, **options: Any) -> Any:
    """Options, such as `encoding`, ask for Python 3's behaviour."""
    if options:
        return pickle.load(file, **options)
    if isinstance(file, io.BufferedIOBase) and file.seekable():
        start = file.tell()
        try:
            unpickler = AsciiUnpickler(file)
            unpickler.classes = kind.classes
            return kind.finished(unpickler.load())
        except UnicodeDecodeError:
            file.seek(start)
    return kind(file, encoding="latin1").load()


def loads(data: Any, **options: Any) -> Any:
    return load(io.BytesIO(as_bytes(data)), **options)


def load_numpy(
    file: Any, *arguments: Any, kind: type[Unpickler] = Unpickler, **options: Any
) -> Any:
    """`numpy.load` as it was before 1.16.3, when it also took any pickle."""
    import numpy as np

    if not hasattr(file, "read"):
        with open(file, "rb") as opened:
            if not is_numpy_file(opened):
                return load(opened, kind=kind)
    elif not is_numpy_file(file):
        return load(file, kind=kind)
    loaded = np.load(file, *arguments, **{"allow_pickle": True, "encoding": "latin1", **options})
    if isinstance(loaded, np.ndarray) and loaded.dtype == object and loaded.ndim == 0:
        loaded[()] = kind.finished(loaded[()])  # As `numpy.save` leaves a dict.
    return loaded


def is_numpy_file(file: Any) -> bool:
    start = file.read(6)
    file.seek(-len(start), io.SEEK_CUR)
    return bool(start.startswith((b"\x93NUMPY", b"PK")))


def members(kind: type[Unpickler], binary: type[bytes] = Binary) -> dict[str, dict[str, Any]]:
    """The overrides of `pickle` and `numpy` that use this unpickler."""
    functions: dict[str, Callable[..., Any]] = {
        "dumps": lambda *arguments, **options: binary(pickle.dumps(*arguments, **options)),
        "load": partial(load, kind=kind),
        "loads": partial(loads, kind=kind),
        "Unpickler": kind,
    }
    return {"pickle": functions, "numpy": {"load": partial(load_numpy, kind=kind)}}
