"""`set` and `frozenset`."""

import copy
import functools
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import Any, Self

from paddle.python2.containers.dicts import Dict
from paddle.python2.containers.hash_table import HashTable
from paddle.python2.containers.stand_in import NATIVE, StandIn, stands_for

SETS = (set, frozenset)


def is_hashed(other: Any) -> bool:
    """Whether Python 2 read its hash table directly, instead of iterating."""
    return isinstance(other, SETS) or type(other) in (dict, Dict)


def operator(name: str, is_in_place: bool = False) -> Any:
    def call(self: Any, other: Any) -> Any:
        if not isinstance(other, SETS):
            return NotImplemented
        result: Any = getattr(Set if is_in_place else SetBase, name)(self, other)
        return self if is_in_place else result

    return call


class SetBase:
    """The operations that make a new set. Each inserts keys in the order that Python 2 did."""

    __slots__ = ()
    _table: HashTable

    def __iter__(self) -> Iterator[Any]:
        return iter(self._table)

    def _like(self, built: "Set") -> Any:
        kind: Any = type(self)
        if kind is Set:
            return built
        if isinstance(self, frozenset):
            result: Any = frozenset.__new__(kind, built)
        else:
            set.update(result := set.__new__(kind), built)
        result._table = built._table
        return result

    def union(self, *others: Any) -> Any:
        result = Set(self)
        result.update(*(other for other in others if other is not self))
        return self._like(result)

    def intersection(self: Any, *others: Any) -> Any:
        return self._like(functools.reduce(intersect, others, self) if others else Set(self))

    def difference(self: Any, *others: Any) -> Any:
        if others and is_hashed(others[0]):
            result, others = Set(filterfalse(others[0].__contains__, self)), others[1:]
        else:
            result = Set(self)
        result.difference_update(*others)
        return self._like(result)

    def symmetric_difference(self, other: Any) -> Any:
        result = Set(other)
        result.symmetric_difference_update(self)
        return self._like(result)

    __or__ = operator("union")
    __and__ = operator("intersection")
    __sub__ = operator("difference")
    __xor__ = operator("symmetric_difference")

    def __repr__(self) -> str:
        return f"{type(self).__name__}({list(self)!r})"

    def __reduce__(self) -> Any:
        kind = type(self)
        return NATIVE.get(kind, kind), (list(self),), getattr(self, "__dict__", None) or None

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return copy._reconstruct(self, memo, type(self), *self.__reduce__()[1:])  # type: ignore[attr-defined]


def intersect(first: Any, second: Any) -> "Set":
    if second is first:
        return Set(first)
    if isinstance(second, SETS) and len(second) > len(first):
        first, second = second, first
    return Set(filter(first.__contains__, second))


@stands_for(set)
class Set(SetBase, set[Any], metaclass=StandIn):
    __slots__ = ("_table",)

    def __new__(cls, *arguments: Any, **keywords: Any) -> Self:
        result = set.__new__(cls)
        result._table = HashTable()
        return result

    def __init__(self, keys: Iterable[Any] = (), /) -> None:
        if self:
            Set.clear(self)
        Set.update(self, keys)

    def add(self, key: Any, /) -> None:
        if key not in self:
            set.add(self, key)
            self._table.pending.append(key)

    def update(self, *others: Iterable[Any]) -> None:
        for other in others:
            if other is self:
                continue
            if is_hashed(other):
                self._table.reserve(len(other))  # type: ignore[arg-type]
            # Lazy, so that a key which comes twice is found the second time.
            for key in filterfalse(super().__contains__, other):
                set.add(self, key)
                self._table.pending.append(key)

    def discard(self, key: Any, /) -> None:
        if key in self:
            Set.remove(self, key)

    def remove(self, key: Any, /) -> None:
        set.remove(self, key)
        self._table.remove(key)

    def pop(self) -> Any:
        if not self:
            raise KeyError("pop from an empty set")
        set.remove(self, key := self._table.pop())
        return key

    def clear(self) -> None:
        set.clear(self)
        self._table = HashTable()

    def copy(self) -> Any:
        return self._like(Set(self))

    __copy__ = copy

    def intersection_update(self, *others: Iterable[Any]) -> None:
        result = SetBase.intersection(self, *others)
        set.clear(self)
        set.update(self, result)
        self._table = result._table

    def difference_update(self, *others: Iterable[Any]) -> None:
        for other in others:
            if other is self:
                Set.clear(self)
            for key in filter(super().__contains__, other):
                Set.remove(self, key)
            self._table.drop_tombstones()

    def symmetric_difference_update(self, other: Iterable[Any], /) -> None:
        if other is self:
            Set.clear(self)
        for key in other if is_hashed(other) else Set(other):
            (Set.remove if key in self else Set.add)(self, key)

    __ior__ = operator("update", is_in_place=True)
    __iand__ = operator("intersection_update", is_in_place=True)
    __isub__ = operator("difference_update", is_in_place=True)
    __ixor__ = operator("symmetric_difference_update", is_in_place=True)


@stands_for(frozenset)
class FrozenSet(SetBase, frozenset[Any], metaclass=StandIn):
    __slots__ = ("_table",)

    def __new__(cls, keys: Iterable[Any] = (), /) -> Any:
        if cls is type(keys) is FrozenSet:
            return keys
        built = Set(keys)
        result = frozenset.__new__(cls, built)
        result._table = built._table
        return result

    def copy(self) -> Any:
        return self if type(self) is FrozenSet else self._like(Set(self))

    __copy__ = copy
