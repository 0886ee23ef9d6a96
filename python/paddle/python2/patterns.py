"""Regular expressions as Python 2 compiled and applied them."""

import functools
import re
from collections.abc import Callable
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from paddle.python2.methods import METHODS
from paddle.python2.strings import as_text

# Each function of `re`, and how many arguments come between the pattern and the flags.
SEARCHES = {"findall": 1, "finditer": 1, "match": 1, "search": 1, "split": 2, "sub": 3, "subn": 3}


@functools.lru_cache(maxsize=512)
def compile_pattern(pattern: Any, flags: int = 0) -> re.Pattern[str]:
    """`\\w` and its kin know only ASCII, unless re.UNICODE is given."""
    if isinstance(pattern, re.Pattern):
        return pattern
    pattern = as_text(pattern)
    flags &= ~re.LOCALE
    is_unicode = flags & re.UNICODE or re.match(r"\(\?[a-zA-Z]*u", pattern)
    return re.compile(pattern, flags if is_unicode else flags | re.ASCII)


@functools.lru_cache(maxsize=512)
def may_match_nothing(pattern: re.Pattern[Any]) -> bool:
    return bool(_parser.parse(pattern.pattern, pattern.flags).getwidth()[0] == 0)


def split(pattern: re.Pattern[Any], string: Any, maxsplit: int = 0) -> list[Any]:
    """`re.split`, except that an empty match does not split."""
    if not may_match_nothing(pattern):
        return pattern.split(string, maxsplit)
    separators = [found for found in pattern.finditer(string) if found.end() > found.start()]
    parts, start = [], 0
    for found in separators[: maxsplit or None]:
        parts += [string[start : found.start()], *found.groups()]
        start = found.end()
    return [*parts, string[start:]]


def split_method(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(owner) is re.Pattern:
        return split(owner, *map(as_text, arguments), **keywords)
    return METHODS["split"](owner, *arguments, **keywords)


def function(name: str, count: int) -> Callable[..., Any]:
    method = split if name == "split" else getattr(re.Pattern, name)

    def search(pattern: Any, *arguments: Any, flags: int = 0, **keywords: Any) -> Any:
        compiled = compile_pattern(pattern, *arguments[count:] or [flags])
        return method(compiled, *map(as_text, arguments[:count]), **keywords)

    return search


MEMBERS = {"compile": compile_pattern} | {name: function(name, n) for name, n in SEARCHES.items()}
