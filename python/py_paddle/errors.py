"""v1's exceptions. What the compiled part refuses arrives as a RuntimeError."""

from typing import NoReturn


class RangeError(IndexError):
    """A bad index."""


class IOError(OSError):
    """A config that cannot be read."""


class UnsupportError(RuntimeError):
    """Something that this kind of object cannot do."""


def checked(index: int, count: int, what: str) -> int:
    if not 0 <= index < count:
        raise RangeError(f"there is no {what} {index}; there are {count}")
    return index


def refuse_remote(*arguments: object, **keywords: object) -> NoReturn:
    raise UnsupportError("there are no parameter servers; use createLocalUpdater")
