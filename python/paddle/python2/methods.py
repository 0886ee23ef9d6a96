"""Python 2's methods of built-in objects. `x.name(...)` becomes `METHODS["name"](x, ...)`, which
calls x's own method unless x is such an object."""

import codecs
import functools
import io
import os
import re
from collections import OrderedDict
from collections.abc import Callable, ItemsView, Iterator, KeysView, Mapping, ValuesView
from typing import Any

from paddle.python2.containers import dicts
from paddle.python2.library import BASIC
from paddle.python2.strings import ESCAPED_BYTE, Binary, as_bytes, as_text, text_or_binary

Function = Callable[..., Any]

BLANKS = " \t\n\r\v\f"
STRING_ESCAPE = ("string_escape", "string-escape")
VIEWS: set[type] = {dicts.Keys, dicts.Values, dicts.Items, KeysView, ValuesView, ItemsView}
VIEWS |= {type(v) for d in ({0: 0}, OrderedDict(a=0)) for v in (d.keys(), d.values(), d.items())}


def textual(name: str, on_text: Function | None = None) -> Function:
    """Wraps a method of strings, patterns or paths so that it accepts bytes as text."""

    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if isinstance(owner, bytes):
            owner = as_text(owner)
        elif not (type(owner) in (str, re.Pattern) or owner is re or owner is os.path):
            return BASIC.attribute(owner, name)(*arguments, **keywords)
        for argument in arguments:
            if isinstance(argument, bytes):
                arguments = tuple(map(as_text, arguments))
                break
        if on_text and type(owner) is str:
            return on_text(owner, *arguments, **keywords)
        return getattr(owner, name)(*arguments, **keywords)

    return call


def has_new_blanks(text: str) -> bool:
    """Whether the text has 0x1C to 0x1F, which are whitespace only in Python 3."""
    if not ("\x1c" in text or "\x1d" in text or "\x1e" in text or "\x1f" in text):
        return False
    return text.isascii() or bool(ESCAPED_BYTE.search(text))  # In `unicode` they were blanks.


def splitter(name: str) -> Function:
    def split(text: str, sep: str | None = None, maxsplit: int = -1) -> Any:
        if sep is None and has_new_blanks(text):
            return [as_text(word) for word in getattr(as_bytes(text), name)(None, maxsplit)]
        return getattr(text, name)(sep, maxsplit)

    return split


def stripper(name: str) -> Function:
    def strip(text: str, chars: str | None = None) -> Any:
        return getattr(text, name)(BLANKS if chars is None and has_new_blanks(text) else chars)

    return strip


def splitlines(text: str, keepends: bool = False) -> list[str]:
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)
    return lines if keepends else [line.rstrip("\r\n") for line in lines]


def join(separator: str, parts: Any) -> Any:
    parts = list(parts)
    try:
        return separator.join(parts)
    except TypeError:
        return Binary(as_bytes(separator).join(map(as_bytes, parts)))


def translate(text: str, table: Any, deleted: str = "") -> Any:
    if isinstance(table, Mapping):
        return text.translate(table)
    return as_text(as_bytes(text).translate(as_bytes(table), as_bytes(deleted)))


def encode(text: str, encoding: str = "utf-8", errors: str = "surrogateescape") -> Any:
    if encoding in ("hex", "base64"):
        text = as_bytes(text)
    elif encoding in STRING_ESCAPE:
        return as_text(codecs.escape_encode(as_bytes(text))[0])
    errors = errors if isinstance(text, str) else "strict"
    return text_or_binary(codecs.encode(text, encoding, errors))


def decode(text: Any, encoding: str = "utf-8", errors: str = "strict") -> Any:
    if encoding in STRING_ESCAPE:
        return as_text(codecs.escape_decode(as_bytes(text))[0])
    decoded = codecs.decode(as_bytes(text), encoding, errors)
    return Binary(decoded) if isinstance(decoded, bytes) else decoded


def listing(name: str) -> Function:
    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        result = getattr(owner, name)(*arguments, **keywords)
        return list(result) if type(result) in VIEWS else result

    return call


def reading(name: str) -> Function:
    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        is_renamed = name == "tostring" and hasattr(owner, "tobytes")
        data = getattr(owner, "tobytes" if is_renamed else name)(*arguments, **keywords)
        if type(data) is not bytes:
            return data
        if name == "readline":
            return as_text(data)
        return text_or_binary(data) if getattr(owner, "holds_text", False) else Binary(data)

    return call


def write(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    if type(owner).__module__ == "tempfile":  # It wraps the file.
        arguments = tuple(map(as_bytes if "b" in owner.mode else as_text, arguments))
    elif isinstance(owner, io.TextIOBase):
        arguments = tuple(map(as_text, arguments))
    elif isinstance(owner, io.IOBase) or owner is os:
        arguments = tuple(map(as_bytes, arguments))
    return owner.write(*arguments, **keywords)


def communicate(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """`subprocess.Popen.communicate`."""
    if getattr(owner, "text_mode", True):
        return owner.communicate(*arguments, **keywords)
    keywords = {name: as_bytes(value) for name, value in keywords.items()}
    outputs = owner.communicate(*map(as_bytes, arguments), **keywords)
    return tuple(None if output is None else text_or_binary(output) for output in outputs)


def update(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    """`update`, which for a hashlib object accepts text."""
    if hasattr(owner, "hexdigest"):
        arguments = tuple(map(as_bytes, arguments))
    return owner.update(*arguments, **keywords)


def key_for(cmp: Function | None, key: Function | None) -> Function | None:
    if cmp is None:
        return key
    comparable = functools.cmp_to_key(cmp)
    return comparable if key is None else lambda item: comparable(key(item))


def sort_list(items: list[Any], cmp: Any = None, key: Any = None, reverse: bool = False) -> None:
    items.sort(key=key_for(cmp, key), reverse=reverse)


def sort(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
    is_plain = getattr(type(owner), "sort", None) is list.sort
    method = functools.partial(sort_list, owner) if is_plain else owner.sort
    return method(*arguments, **keywords)


# For each attribute that Python 3 removed: the type that had it, and its replacement.
REMOVED_ATTRIBUTES: dict[str, tuple[type, Function]] = {
    "has_key": (Mapping, lambda owner: owner.__contains__),
    "iteritems": (Mapping, lambda owner: owner.items().__iter__),
    "iterkeys": (Mapping, lambda owner: owner.__iter__),
    "itervalues": (Mapping, lambda owner: owner.values().__iter__),
    "message": (BaseException, lambda owner: owner.args[0] if len(owner.args) == 1 else ""),
    "next": (Iterator, lambda owner: owner.__next__),
    "viewitems": (Mapping, lambda owner: owner.items),
    "viewkeys": (Mapping, lambda owner: owner.keys),
    "viewvalues": (Mapping, lambda owner: owner.values),
    "xreadlines": (io.IOBase, lambda owner: owner.__iter__),
}


def removed_attribute(owner: Any, name: str) -> Any:
    kind, replacement = REMOVED_ATTRIBUTES[name]
    if isinstance(owner, kind) and not hasattr(owner, name):
        return replacement(owner)
    return getattr(owner, name)


UNCHANGED_ON_TEXT = """
endswith find findall finditer lower match partition replace rfind rpartition search startswith sub
upper
""".split()

METHODS: dict[str, Function] = {
    **{name: textual(name) for name in UNCHANGED_ON_TEXT},
    **{name: textual(name, splitter(name)) for name in ("split", "rsplit")},
    **{name: textual(name, stripper(name)) for name in ("strip", "lstrip", "rstrip")},
    **{f.__name__: textual(f.__name__, f) for f in (splitlines, join, translate, encode, decode)},
    **{name: listing(name) for name in ("keys", "values", "items")},
    **{name: reading(name) for name in ("digest", "getvalue", "read", "readline", "tostring")},
    "communicate": communicate,
    "sort": sort,
    "update": update,
    "write": write,
}
