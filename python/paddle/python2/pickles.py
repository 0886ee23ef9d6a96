"""Loads Python 2's pickles, in which keys, text and binary data are all one kind of string."""

import io
import pickle
from typing import Any

from paddle.python2.strings import ESCAPED_BYTE, as_bytes, text_or_binary

PICKLED_AS_RAW_BYTES = ("numpy", "datetime")


# No `encoding` of the unpickler that is written in C serves all three.
class Unpickler(pickle._Unpickler):
    stack: list[Any]

    def _decode_string(self, data: bytes) -> Any:
        return text_or_binary(data)

    def restore_raw_bytes(self, receiver: Any) -> None:
        """In the tuple on top of the stack, if it is meant for a class that wants them."""
        package = (getattr(receiver, "__module__", None) or "").partition(".")[0]
        if package in PICKLED_AS_RAW_BYTES and type(self.stack[-1]) is tuple:
            self.stack[-1] = tuple(
                as_bytes(item) if type(item) is str and ESCAPED_BYTE.search(item) else item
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


def load(file: Any, **options: Any) -> Any:
    """Options, such as `encoding`, ask for Python 3's behaviour."""
    if options:
        return pickle.load(file, **options)
    if isinstance(file, io.BufferedIOBase) and file.seekable():
        start = file.tell()
        try:
            return pickle.load(file)  # Many times faster, if all of its strings are ASCII.
        except UnicodeDecodeError:
            file.seek(start)
    return Unpickler(file, encoding="latin1").load()


def loads(data: Any, **options: Any) -> Any:
    return load(io.BytesIO(as_bytes(data)), **options)


def load_numpy(file: Any, *arguments: Any, **options: Any) -> Any:
    """`numpy.load` as it was before 1.16.3, when it also took any pickle."""
    import numpy as np

    if not hasattr(file, "read"):
        with open(file, "rb") as opened:
            if not is_numpy_file(opened):
                return load(opened)
    elif not is_numpy_file(file):
        return load(file)
    return np.load(file, *arguments, **{"allow_pickle": True, "encoding": "latin1", **options})


def is_numpy_file(file: Any) -> bool:
    start = file.read(6)
    file.seek(-len(start), io.SEEK_CUR)
    return bool(start.startswith((b"\x93NUMPY", b"PK")))
