"""The `__builtins__` of an undecided file."""

import builtins
import functools
import importlib.util
import io
import sys
from collections.abc import Callable
from typing import Any

from paddle.python2 import files as old_files
from paddle.python2 import float_index, library, names, pickles
from paddle.python2.containers.hashing import checksums
from paddle.python2.methods import BLANKS, METHODS
from paddle.python2.undecided import difference, files, lists, numbers, order, patterns, text

# Python 3 has only taken members from these, or made them stricter.
RESTORED_AS_THEY_ARE = "collections itertools json numpy PIL.Image random time types".split()
RESTORED_WITH_BYTES = "base64 binascii hashlib struct subprocess zlib".split()
STRIPPING = ("lstrip", "rstrip", "strip")


NATIVE: dict[type, type] = {
    text.Text: str,
    text.Bytes: bytes,
    numbers.Rounded: int,
    lists.LazyList: list,
}


def returning_bytes(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *arguments, **keywords: text.from_old(function(*arguments, **keywords))


OVERRIDES: library.Overrides = {
    **{module: library.RESTORED[module] for module in RESTORED_AS_THEY_ARE},
    **{
        module: {name: returning_bytes(old) for name, old in library.RESTORED[module].items()}
        for module in RESTORED_WITH_BYTES
    },
    "bz2": {"BZ2File": files.opener(old_files.BZ2File)},
    "codecs": {"open": files.open_coded},
    "csv": {"DictReader": files.DictReader, "reader": files.CsvReader},
    "gzip": {"GzipFile": files.opener(old_files.GzipFile), "open": files.open_gzip},
    "io": {"BytesIO": files.BytesIO},
    "math": numbers.MATH,
    "re": patterns.FUNCTIONS,
    "sys": {
        **library.RESTORED["sys"],
        "intern": lambda word: word if type(word) is text.Text else sys.intern(word),
    },
}


class Library(library.Library):
    def prefers_sibling(self, importer: dict[str, Any], name: str) -> bool:
        return library.has_sibling(importer, name) and not importlib.util.find_spec(name)


LIBRARY = Library(
    OVERRIDES,
    checksums(order.checksum_either),
    pickles.members(files.Unpickler, text.Bytes),
    open=files.open_file,
)


def bound_method(owner: Any, name: str) -> Any:
    if isinstance(owner, io.IOBase):
        return functools.partial(files.reading(name), owner)
    return getattr(owner, name)


def plain_or_old(name: str) -> Callable[..., Any]:
    """Uses Python 2's method only on ASCII text, where Python 3 has four more whitespace codes."""
    old = METHODS[name]

    def call(owner: Any, /, *arguments: Any, **keywords: Any) -> Any:
        if type(owner) is str and owner.isascii():
            return old(owner, *arguments, **keywords)
        return getattr(owner, name)(*arguments, **keywords)

    return call


def stripping_blanks(name: str) -> Callable[[Any], Any]:
    """A fast path for `strip()` without arguments, which providers call for every field."""
    strip = getattr(str, name)

    def call(owner: Any) -> Any:
        if type(owner) is str and owner.isascii():
            return strip(owner, BLANKS)
        return getattr(owner, name)()

    return call


def type_of(value: Any) -> type:
    """For `type(value) is str`."""
    return NATIVE.get(type(value), type(value))


def literal(old: str, new: str) -> str:
    """Chooses the value of a string literal that differs by its escapes or its encoding."""
    problem = "this string holds bytes in Python 2, and other characters in Python 3"
    return old if difference.dialect_for(problem) == 2 else new


BUILT_IN = {
    **{name: old for name, old in names.BUILT_IN.items() if not hasattr(builtins, name)},
    **lists.BUILT_IN,
    "hash": order.hash_either,
    "open": files.open_file,
    "ord": names.byte_or_code_point,
    "round": numbers.round_either,
    "sorted": names.BUILT_IN["sorted"],
}

STRING_METHODS = {
    **{name: plain_or_old(name) for name in "lstrip rsplit rstrip splitlines strip".split()},
    **{name: patterns.method(name) for name in patterns.FUNCTIONS},
    **{name: patterns.of_match(name) for name in ("group", "groups")},
    "split": patterns.method("split", plain_or_old("split")),
    "decode": text.decode,
    "encode": text.encode,
    "format": text.format_text,
    "join": text.join,
    "translate": text.translate,
}
UNDECIDED_METHODS = {
    **STRING_METHODS,
    **{name: order.listing(name) for name in ("items", "keys", "values")},
    **{name: files.reading(name) for name in ("digest", "getvalue", "read", "readline")},
    **{name: METHODS[name] for name in ("sort", "update", "write")},
    "communicate": returning_bytes(METHODS["communicate"]),
    "most_common": order.most_common,
}

HELPERS = {
    **UNDECIDED_METHODS,
    **{f"{name}_blanks": stripping_blanks(name) for name in STRIPPING},
    "Binary": text.Bytes,
    "bound_method": bound_method,
    "divide": numbers.divide,
    "divide_as_index": numbers.divide_as_index,
    "divide_for_int": numbers.divide_for_int,
    "divide_in_place": numbers.divide_in_place,
    "end_generator": difference.end_generator,
    **float_index.HELPERS,
    "Finished": difference.Finished,
    "removed_attribute": names.HELPERS["removed_attribute"],
    "is_undecided": True,
    "literal": literal,
    "modulo": text.modulo,
    "ordered": order.ordered,
    "reraise_undecided": difference.reraise_undecided,
    "print": names.HELPERS["print"],
    "ranked": order.ranked,
    "tested": text.tested,
    "Text": text.Text,
    "text_of": text.text_of,
    "type": type_of,
    "unbound": text.unbound,
    **{lazy.__name__: lazy for lazy in (filter, map, range, zip)},
}
