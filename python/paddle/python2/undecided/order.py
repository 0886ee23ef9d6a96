"""Dicts and sets in an undecided file are Python 3's. Any order serves to train with.

But v1's parameters belong to words that were numbered in Python 2's order. So each place where
order can matter is watched, and it stops a run that loads such parameters.
"""

import collections
import itertools
from typing import Any

from paddle.python2 import project
from paddle.python2.containers.hashing import old_hash
from paddle.python2.methods import METHODS
from paddle.python2.undecided.difference import user_location

VIEWS = tuple(type(getattr({}, name)()) for name in ("items", "keys", "values"))
UNORDERED: Any = (dict, set, frozenset, *VIEWS)
ORDER = "the order of this dict or set is not the same in Python 2 and Python 3"


def is_unordered(source: Any) -> bool:
    """Whether its order may differ between the dialects. Keys 0, 1, 2... are in order in both."""
    if not isinstance(source, UNORDERED) or len(source) < 2:
        return False
    keys = getattr(source, "mapping", source) if type(source) in VIEWS else source
    if isinstance(source, collections.OrderedDict) or type(source).__name__.startswith("odict"):
        return False
    return any(type(key) is not int or key != index for index, key in enumerate(keys))


def ordered(source: Any) -> Any:
    """Returns `source`, which is about to be iterated, and records any dependence on its order."""
    if isinstance(source, UNORDERED) and project.current().watches_order and is_unordered(source):
        project.current().depend_on_order(f"{user_location()}: {ORDER}")
    return source


def has_ties(ranks: Any) -> bool:
    return any(first == second for first, second in itertools.pairwise(sorted(ranks)))


def ranked(function: Any, source: Any, /, **options: Any) -> Any:
    """`sorted`, `min` or `max` with a key, which leave ties to the order."""
    key = options["key"]
    if key and project.current().watches_order and is_unordered(source):
        ranks = list(map(key, source))
        if has_ties(ranks) if function not in (min, max) else ranks.count(function(ranks)) > 1:
            ordered(source)
    return function(source, **options)


def most_common(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    is_watched = isinstance(owner, collections.Counter) and project.current().watches_order
    if is_watched and has_ties(owner.values()):
        ordered(owner)
    return owner.most_common(*arguments, **keywords)


def listing(name: str) -> Any:
    listed = METHODS[name]
    return lambda owner, /, *arguments, **keywords: listed(ordered(owner), *arguments, **keywords)


def checksum_either(data: Any, old: int, new: int) -> int:
    """Only Python 2 takes a string."""
    if isinstance(data, str):
        return old
    if project.current().watches_order and old != new:
        difference = "this checksum is negative in Python 2, and so gives another order"
        project.current().depend_on_order(f"{user_location()}: {difference}")
    return new


def hash_either(key: Any, /) -> int:
    value = hash(key)
    if project.current().watches_order and value != old_hash(key):
        difference = "`hash` is not the same in Python 2 and Python 3, nor is the order it gives"
        project.current().depend_on_order(f"{user_location()}: {difference}")
    return value
