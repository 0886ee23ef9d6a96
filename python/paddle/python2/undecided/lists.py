"""`map`, `filter`, `zip` and `range`: lists in Python 2, and lazy in Python 3."""

import collections
import functools
from collections.abc import Iterable, Iterator
from typing import Any

from paddle.python2 import names
from paddle.python2.undecided.difference import dialect_for

LONGEST_LIST = 10**7  # No Python 2 program made a longer one out of a `range`.
READ_AGAIN = (
    "this result of `map`, `filter` or `zip` can be read again in Python 2, but not in Python 3"
)


class LazyList(collections.UserList[Any]):
    """Wraps an iterator, which may be huge or endless. It becomes a list if it is used as one."""

    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.source = iter(items)
        self.has_begun = False

    def begin(self) -> Iterator[Any]:
        if self.has_begun and dialect_for(READ_AGAIN) == 2:
            raise TypeError(f"{READ_AGAIN}; give --python=2")
        self.has_begun = True
        return self.source

    @functools.cached_property
    def data(self) -> list[Any]:  # type: ignore[override]
        return list(self.begin())

    def __iter__(self) -> Iterator[Any]:
        """A generator, since `list` asks for the length between this call and the first item."""
        yield from self.data if "data" in vars(self) else self.begin()

    def __next__(self) -> Any:
        return self.data.pop(0) if "data" in vars(self) else next(self.source)


def listed(items: Iterator[Any], sources: Iterable[Any]) -> Any:
    may_be_endless = all(isinstance(source, Iterator) for source in sources)
    return LazyList(items) if may_be_endless else list(items)


def list_map(function: Any, *sources: Any) -> Any:
    return listed(map(function, *sources), sources) if function else names.list_map(None, *sources)


def list_filter(function: Any, source: Any) -> Any:
    if isinstance(source, str | tuple):
        return names.list_filter(function, source)
    return listed(filter(function, source), [source])


def list_zip(*sources: Any) -> Any:
    return listed(zip(*sources, strict=False), sources) if sources else []


def list_range(*bounds: int) -> Any:
    numbers = range(*bounds)
    return numbers if numbers[LONGEST_LIST:] else list(numbers)


BUILT_IN = {"filter": list_filter, "map": list_map, "range": list_range, "zip": list_zip}
