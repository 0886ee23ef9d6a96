"""Regular expressions in an undecided file, which must match the same in both dialects."""

import re
from collections.abc import Callable
from typing import Any

from paddle.python2.patterns import SEARCHES, may_match_nothing, split
from paddle.python2.strings import as_old_text
from paddle.python2.undecided.difference import dialect_for
from paddle.python2.undecided.text import BY_BYTES, Text, encoded, mark_text, new_form, old_form

Function = Callable[..., Any]

EMPTY_MATCH = "an empty match splits nothing in Python 2, and splits the text in Python 3"


def matches(pattern: re.Pattern[str], name: str, subject: str) -> Any:
    first = [getattr(pattern, name)(subject)] if name in ("match", "search") else None
    return encoded([m and [m[0], *m.groups()] for m in first or pattern.finditer(subject)])


def search(pattern: re.Pattern[Any], name: str, arguments: Any, keywords: Any) -> Any:
    if isinstance(pattern.pattern, str):
        arguments = list(map(new_form, arguments))
    if name == "split" and may_match_nothing(pattern):
        old_parts = split(pattern, *arguments, **keywords)
        if old_parts != pattern.split(*arguments, **keywords) and dialect_for(EMPTY_MATCH) == 2:
            return old_parts
    position = int(name.startswith("sub"))  # The replacement comes before the subject.
    if len(arguments) <= position or type(subject := arguments[position]) is not Text:
        return getattr(pattern, name)(*arguments, **keywords)
    old = re.compile(as_old_text(pattern.pattern), pattern.flags)
    agree = matches(old, name, as_old_text(subject)) == matches(pattern, name, subject)
    if not agree and dialect_for(f"a regular expression {BY_BYTES}") == 2:
        return getattr(old, name)(*map(old_form, arguments), **keywords)
    return mark_text(getattr(pattern, name)(*arguments, **keywords))


def of_match(name: str) -> Function:
    """`group` or `groups`."""

    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = getattr(owner, name)(*arguments, **keywords)
        return (
            mark_text(result) if type(owner) is re.Match and type(owner.string) is Text else result
        )

    return call


def function(name: str, count: int) -> Function:
    def call(pattern: Any, *arguments: Any, flags: int = 0, **keywords: Any) -> Any:
        compiled = re.compile(pattern, *arguments[count:] or [flags])
        return search(compiled, name, arguments[:count], keywords)

    return call


FUNCTIONS = {name: function(name, count) for name, count in SEARCHES.items()}


def method(name: str, otherwise: Function | None = None) -> Function:
    """Of a pattern, or of `re` itself."""

    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if type(owner) is re.Pattern:
            return search(owner, name, arguments, keywords)
        if owner is re:
            return FUNCTIONS[name](*arguments, **keywords)
        if otherwise:
            return otherwise(owner, *arguments, **keywords)
        return getattr(owner, name)(*arguments, **keywords)

    return call
