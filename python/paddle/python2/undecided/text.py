"""Strings in an undecided file. ASCII text is a plain `str`, so it costs nothing."""

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any

from paddle.log import logger
from paddle.python2 import methods, project
from paddle.python2.strings import ESCAPED_BYTE, Binary, as_bytes, as_old_text, as_text
from paddle.python2.undecided.difference import caller, dialect_for, user_location

Function = Callable[..., Any]

NEW_BLANK = re.compile(r"[^\S \t\n\r\v\f]")
BY_BYTES = "goes by the bytes of text beyond ASCII in Python 2, and by its characters in Python 3"
BY_STRINGS = "gives strings from binary data in Python 2, and numbers in Python 3"


def mark_text(value: Any) -> Any:
    """Wraps non-ASCII strings as `Text`, also inside lists and tuples."""
    if type(value) is str:
        return value if value.isascii() else Text(value)
    if type(value) in (list, tuple):
        return type(value)(map(mark_text, value))
    return value


plain = str.__str__  # A `Text` as Python 3 has it.


def text_of(data: bytes) -> str:
    """Decodes the bytes of a file or a literal."""
    text = str(data, "utf-8", "surrogateescape")
    if text.isascii():
        return text
    if dialects := project.current().detected_dialects():
        difference = "text beyond ASCII is read as bytes in Python 2, and as characters in Python 3"
        is_old = (dialect_for(difference) if len(dialects) > 1 else min(dialects)) == 2
        return as_old_text(text) if is_old else text
    return Text(text)


def encoded(value: Any) -> Any:
    """Converts to bytes, so that the two dialects' results can be compared."""
    if isinstance(value, list | tuple):
        return list(map(encoded, value))
    return as_bytes(value)


def require_agreement(operation: str, old: Any, new: Any) -> Any:
    if encoded(old) == encoded(new) or not caller():
        return mark_text(new)
    return old if dialect_for(f"{operation} {BY_BYTES}") == 2 else new


def old_form(value: Any) -> Any:
    return as_old_text(value) if isinstance(value, str) else as_text(value)


def new_form(value: Any) -> Any:
    return str(value) if type(value) is Bytes else value


def compared_method(name: str, operation: str = "") -> Function:
    method = getattr(str, name)

    def call(self: str, *arguments: Any) -> Any:
        new = method(self, *map(new_form, arguments))
        old = method(as_old_text(self), *map(old_form, arguments))
        return require_agreement(operation or f"`{name}`", old, new)

    return call


def marking(name: str) -> Function:
    method = getattr(str, name)
    return lambda self, *rest, **keywords: mark_text(method(self, *map(new_form, rest), **keywords))


@functools.cache
def warn_of_blank(where: str) -> None:
    logger.warning(
        "%s: only ASCII blanks part words, as in Python 2; give --python=3 for all of Unicode's",
        where,
    )


def whitespace_method(name: str) -> Function:
    """Wraps a method to use Python 2's whitespace, since v1's undecided demos split text with
    U+0085.
    """
    method, old_method = getattr(str, name), methods.METHODS[name]
    with_characters = compared_method(name)

    def call(self: str, *arguments: Any, **keywords: Any) -> Any:
        if "strip" in name and arguments and arguments[0] and not arguments[0].isascii():
            return with_characters(self, *arguments)
        new = method(self, *map(new_form, arguments), **keywords)
        if not (NEW_BLANK.search(self) and caller()) or project.current().dialect() == 3:
            return mark_text(new)
        old = old_method(as_old_text(self), *map(old_form, arguments), **keywords)
        if encoded(old) != encoded(new):
            warn_of_blank(user_location())
        return from_old(old)

    return call


class Text(str):
    """Characters in Python 3 that Python 2 would hold as UTF-8. It equals Python 3's string."""

    __slots__ = ()

    def __bool__(self) -> bool:
        return True

    def __str__(self) -> str:
        return self

    def __iter__(self) -> Iterator[str]:
        characters = list(str.__iter__(self))
        yielded: list[str] = require_agreement("iteration", list(as_old_text(self)), characters)
        return iter(yielded)

    def __add__(self, other: Any) -> Any:
        return Text(str.__add__(self, other)) if isinstance(other, str) else NotImplemented

    def __radd__(self, other: Any) -> Any:
        return Text(str.__add__(other, self)) if isinstance(other, str) else NotImplemented

    def __reduce__(self) -> Any:
        return str, (plain(self),)

    def __deepcopy__(self, memo: Any = None) -> "Text":
        return self

    __copy__ = __deepcopy__
    __len__ = compared_method("__len__", "`len`")
    __getitem__ = compared_method("__getitem__", "an index")


for _name in """
    capitalize center find index isalnum isalpha isdigit islower isspace istitle isupper ljust lower
    rfind rindex rjust swapcase title upper zfill
    """.split():
    setattr(Text, _name, compared_method(_name))
for _name in "__mod__ __mul__ __rmul__ expandtabs format partition replace rpartition".split():
    setattr(Text, _name, marking(_name))
for _name in "lstrip rsplit rstrip split splitlines strip".split():
    setattr(Text, _name, whitespace_method(_name))


class Bytes(Binary):
    """Python 3's bytes, which also serve where Python 2 would have taken them for a string."""

    def __str__(self) -> str:
        return text_of(self)

    def __getitem__(self, index: Any) -> Any:
        is_old = isinstance(index, slice) or (
            caller() and dialect_for(f"an index {BY_STRINGS}") == 2
        )
        return super().__getitem__(index) if is_old else bytes.__getitem__(self, index)

    def __iter__(self) -> Iterator[Any]:
        if self and caller() and dialect_for(f"iteration {BY_STRINGS}") == 2:
            return iter(str(as_text(self)))
        return bytes.__iter__(self)

    def __reduce__(self) -> Any:
        return bytes, (memoryview(self).tobytes(),)


def on_bytes(name: str) -> Function:
    method = getattr(bytes, name)

    def call(self: bytes, *arguments: Any, **keywords: Any) -> Any:
        result = method(self, *map(as_bytes, arguments), **keywords)
        if type(result) in (list, tuple):
            return type(result)(map(Bytes, result))
        return Bytes(result) if type(result) is bytes else result

    return call


for _name in """
    count endswith find index lower lstrip partition replace rfind rindex rpartition rsplit rstrip
    split splitlines startswith strip upper
    """.split():
    setattr(Bytes, _name, on_bytes(_name))


def from_old(value: Any) -> Any:
    """Converts the result of a Python 2 helper to `Text` or `Bytes`."""
    if type(value) is Binary:
        return Bytes(value)
    if type(value) is str and ESCAPED_BYTE.search(value):
        return text_of(as_bytes(value))
    if type(value) in (list, tuple):
        return type(value)(map(from_old, value))
    return value


def formatted(result: Any, *parts: Any) -> Any:
    """A string that was built from others is a `Text` if one of them was."""
    if type(result) is str and not result.isascii() and Text in map(type, parts):
        return Text(result)
    return result


def unbound(name: str) -> Function:
    """`str.lower` and the like, which would pass over the methods of a `Text`."""
    return lambda owner, /, *rest, **keywords: getattr(owner, name)(*rest, **keywords)


def tested(value: Any, test: Function) -> Any:
    """A test such as `len(value) > 0` or `value[0] == "#"` can agree where its parts do not."""
    if type(value) is Text and len(outcomes := {test(as_old_text(value)), test(plain(value))}) == 1:
        return outcomes.pop()
    return test(value)


def modulo(left: Any, right: Any) -> Any:
    parts = right.values() if type(right) is dict else right if type(right) is tuple else [right]
    return formatted(left % right, *parts)


def format_text(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    return formatted(owner.format(*arguments, **keywords), *arguments, *keywords.values())


def join(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if not isinstance(owner, str | bytes):
        return formatted(owner.join(*arguments, **keywords), *arguments)
    parts: list[Any] = list(*arguments)
    if isinstance(owner, str):
        try:
            return formatted(owner.join(parts), owner, *parts)
        except TypeError:
            pass
    return Bytes(as_bytes(owner).join(map(as_bytes, parts)))


def translate(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """Python 3's takes a mapping, and Python 2's a string or None."""
    if type(owner) is not Text:
        return methods.METHODS["translate"](owner, *arguments, **keywords)
    if isinstance(arguments[0], str | bytes | None):
        return from_old(methods.translate(owner, *arguments))
    return mark_text(owner.translate(*arguments))


def encode(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if isinstance(owner, bytes) or (isinstance(owner, str) and {"hex", "base64"} & {*arguments}):
        return from_old(methods.METHODS["encode"](owner, *arguments, **keywords))
    if isinstance(owner, str) and ESCAPED_BYTE.search(owner):
        return Bytes(as_bytes(methods.encode(owner, *arguments, **keywords)))
    result = owner.encode(*arguments, **keywords)
    return Bytes(result) if isinstance(owner, str) else result


def decode(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if not isinstance(owner, str | bytes):
        return owner.decode(*arguments, **keywords)
    result = methods.decode(owner, *arguments, **keywords)
    return Bytes(result) if type(result) is Binary else result
