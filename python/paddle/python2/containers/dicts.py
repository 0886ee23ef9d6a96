"""`dict`, `defaultdict` and `Counter`."""

import collections
import copy
import copyreg
import reprlib
from collections.abc import ItemsView, Iterable, Iterator, KeysView, ValuesView
from itertools import islice
from typing import Any, Self

from paddle.python2.containers.hash_table import SMALLEST, HashTable
from paddle.python2.containers.stand_in import NATIVE, STAND_INS, StandIn, stands_for

AnyDict = dict[Any, Any]

MAX_WITHOUT_PRESIZING = 5
MAX_PRESIZED = 0xFFFF  # A literal's size had 16 bits in the bytecode.


def table_of(owner: AnyDict) -> HashTable:
    """The dict's hash table, updated with new keys, which are the last in Python 3's order."""
    is_ours = type.__instancecheck__(Dict, owner)
    try:
        table: HashTable = TABLE.__get__(owner) if is_ours else HashTable()
        unseen = dict.__len__(owner) - len(table)
    except AttributeError:
        unseen = -1
    if unseen < 0:  # It has none yet, or C code has deleted a key behind its back.
        TABLE.__set__(owner, table := HashTable())
        unseen = dict.__len__(owner)
    if unseen:
        table.pending += reversed(list(islice(dict.__reversed__(owner), unseen)))
    return table


def values_of(owner: AnyDict, keys: Iterable[Any]) -> Iterator[Any]:
    return map(dict.__getitem__.__get__(owner), keys)


def items_of(owner: AnyDict) -> Iterator[tuple[Any, Any]]:
    table = table_of(owner)
    return zip(table, values_of(owner, table), strict=False)


def merge(target: "Dict", source: Any) -> None:
    if not isinstance(source, dict):
        dict.update(target, source)
    elif source and source is not target:
        table_of(target).reserve(len(source))
        dict.update(target, items_of(source))


def updating(name: str) -> Any:
    """An operator of a view, which makes a set of its left side and updates that."""

    def operator(left: Any, right: Any) -> Any:
        result = STAND_INS[set](left)
        getattr(result, name)(right)
        return result

    return operator


class SetLike:
    __and__ = updating("intersection_update")
    __or__ = updating("update")
    __sub__ = updating("difference_update")
    __xor__ = updating("symmetric_difference_update")


class Keys(SetLike, KeysView[Any]):
    _mapping: AnyDict

    def __iter__(self) -> Iterator[Any]:
        return iter(table_of(self._mapping))


class Values(ValuesView[Any]):
    _mapping: AnyDict

    def __iter__(self) -> Iterator[Any]:
        return values_of(self._mapping, table_of(self._mapping))


class Items(SetLike, ItemsView[Any, Any]):
    _mapping: AnyDict

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return items_of(self._mapping)


@stands_for(dict)
class Dict(dict[Any, Any], metaclass=StandIn):
    """Getting and setting an item are left to `dict`."""

    __slots__ = ("_table",)

    def update(self, source: Any = (), /, **keywords: Any) -> None:
        merge(self, source)
        if keywords:  # Python 2 took them off its stack, the last one first.
            merge(self, dict(reversed(keywords.items())))

    __init__ = update

    @classmethod
    def fromkeys(cls, keys: Any, value: Any = None, /) -> Any:
        result = cls()
        if cls is not Dict:
            for key in keys:
                result[key] = value
            return result
        dict.update(result, dict.fromkeys(iter(keys), value))
        if NATIVE.get(type(keys), type(keys)) in (dict, set, frozenset):
            (table := table_of(result)).resize(len(keys) // 2 * 3)
            table.insert_pending(may_grow=False)
        return result

    def __iter__(self) -> Iterator[Any]:
        return iter(table_of(self))

    def keys(self) -> Any:
        return Keys(self)

    def values(self) -> Any:
        return Values(self)

    def items(self) -> Any:
        return Items(self)

    def iterkeys(self) -> Iterator[Any]:
        return iter(table_of(self))

    def itervalues(self) -> Iterator[Any]:
        return values_of(self, table_of(self))

    def iteritems(self) -> Iterator[tuple[Any, Any]]:
        return items_of(self)

    def has_key(self, key: Any) -> bool:
        return dict.__contains__(self, key)

    def __delitem__(self, key: Any) -> None:
        Dict.pop(self, key)

    def pop(self, key: Any, /, *default: Any) -> Any:
        if dict.__contains__(self, key):
            table_of(self).remove(key)
        return dict.pop(self, key, *default)

    def popitem(self) -> tuple[Any, Any]:
        if not dict.__len__(self):
            raise KeyError("popitem(): dictionary is empty")
        key = table_of(self).pop()
        return key, dict.pop(self, key)

    def clear(self) -> None:
        dict.clear(self)
        TABLE.__set__(self, HashTable())

    def copy(self) -> Any:
        return Dict(self)

    @reprlib.recursive_repr("{...}")
    def __repr__(self) -> str:
        return "{" + ", ".join(f"{key!r}: {value!r}" for key, value in items_of(self)) + "}"

    def __reduce_ex__(self, protocol: Any) -> Any:
        """A pickle holds a plain dict, and no pickle or copy holds the table."""
        if type(self) is Dict:
            return dict, (), None, None, items_of(self)
        if type(self).__reduce__ is not object.__reduce__:
            return self.__reduce__()
        if type(self).__getstate__ is not object.__getstate__:
            state = self.__getstate__()
        else:
            state = vars(self) or None if type(self).__dictoffset__ else None
        return copyreg.__newobj__, (type(self),), state, None, items_of(self)  # type: ignore[attr-defined]

    def __copy__(self) -> Any:
        return self.copy() if type(self) in NATIVE else rebuilt(self, None)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        return rebuilt(self, memo)


TABLE: Any = vars(Dict)["_table"]  # The descriptor bypasses a user's `__getattr__`.


def rebuilt(original: Any, memo: dict[int, Any] | None) -> Any:
    """Copies as the `copy` module does, but with our classes in place of the native ones."""
    make, arguments, *rest = original.__reduce_ex__(2)
    if type(original) in NATIVE:
        make = type(original)
    if isinstance(original, DefaultDict):
        arguments = (original.default_factory,)
    return copy._reconstruct(original, memo, make, arguments, *rest)  # type: ignore[attr-defined]


def inserted(items: Any) -> Dict:
    """Filled one key at a time, as by a comprehension, a parser or a function's `**keywords`."""
    result: Dict = dict.__new__(Dict)
    dict.update(result, items)
    return result


def literal(items: AnyDict, written: int) -> Dict:
    """A dict literal of more than MAX_WITHOUT_PRESIZING entries, which Python 2 presized."""
    result = inserted(items)
    TABLE.__set__(result, HashTable(max(SMALLEST, 1 << min(written, MAX_PRESIZED).bit_length())))
    return result


def with_keywords(result: Any, keywords: AnyDict) -> Any:
    """Finishes `dict(a, **b)`."""
    result.update(keywords)
    return result


@stands_for(collections.defaultdict)
class DefaultDict(Dict):
    __slots__ = ("default_factory",)

    def __init__(self, default_factory: Any = None, /, *source: Any, **keywords: Any) -> None:
        if default_factory is not None and not callable(default_factory):
            raise TypeError("first argument must be callable or None")
        self.default_factory = default_factory
        Dict.update(self, *source, **keywords)

    def __missing__(self, key: Any) -> Any:
        if self.default_factory is None:
            raise KeyError(key)
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Self:
        return type(self)(self.default_factory, self)

    __copy__ = copy

    def __repr__(self) -> str:
        return f"defaultdict({self.default_factory!r}, {super().__repr__()})"

    def __reduce__(self) -> Any:
        kind = NATIVE.get(type(self), type(self))
        factory = NATIVE.get(self.default_factory, self.default_factory)
        return kind, (factory,), None, None, items_of(self)


def counting(name: str) -> Any:
    """An operator of `collections.Counter`, which fills a plain one in the right sequence."""

    def operator(self: Any, other: Any) -> Any:
        counts = getattr(collections.Counter, name)(self, other)
        if counts is NotImplemented:
            return counts
        result = Counter()
        dict.update(result, counts)
        return result

    return operator


@stands_for(collections.Counter)
class Counter(collections.Counter[Any], Dict):
    __add__ = __iadd__ = counting("__add__")
    __sub__ = __isub__ = counting("__sub__")
    __or__ = __ior__ = counting("__or__")
    __and__ = __iand__ = counting("__and__")

    def __copy__(self) -> Any:
        return rebuilt(self, None)

    def __reduce__(self) -> Any:
        return NATIVE.get(type(self), type(self)), (Dict(self),)
