"""The `__builtins__` of a Python 2 file: its built-in names, and those that rewritten code uses."""

import builtins
import decimal
import functools
import importlib
import io
import itertools
import math
import sys
from types import ModuleType
from typing import Any

from paddle.python2 import PREFIX, division, files, float_index, library, methods, statements
from paddle.python2.strings import ESCAPED_BYTE, Binary, as_bytes, as_text

EXACT = decimal.Context(prec=decimal.MAX_PREC, rounding=decimal.ROUND_HALF_UP)


class UnicodeType(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, str) and not ESCAPED_BYTE.search(value)

    def __getattr__(cls, name: str) -> Any:
        return getattr(str, name)

    def __call__(cls, value: Any = "", *arguments: Any, **keywords: Any) -> Any:
        return methods.decode(str(as_text(value)), *arguments, **keywords)


class FileType(type):
    def __instancecheck__(cls, value: Any) -> bool:
        return isinstance(value, io.IOBase)

    def __call__(cls, *arguments: Any, **keywords: Any) -> Any:
        return files.open_file(*arguments, **keywords)


def list_map(function: Any, *iterables: Any) -> list[Any]:
    if len(iterables) == 1:
        return list(iterables[0] if function is None else map(function, *iterables))
    rows = itertools.zip_longest(*iterables)
    return list(rows if function is None else itertools.starmap(function, rows))


def list_filter(function: Any, items: Any) -> Any:
    kept = filter(function, items)
    if isinstance(items, str | Binary):
        return "".join(kept)
    return tuple(kept) if isinstance(items, tuple) else list(kept)


def sorted_by_cmp(items: Any, cmp: Any = None, key: Any = None, reverse: bool = False) -> Any:
    return sorted(items, key=methods.key_for(cmp, key), reverse=reverse)


def round_away_from_zero(number: Any, ndigits: int = 0) -> float:
    if not math.isfinite(number):
        return float(number)
    unit = decimal.Decimal(1).scaleb(-int(ndigits))
    return float(EXACT.quantize(decimal.Decimal(float(number)), unit))


def byte_or_code_point(character: Any) -> int:
    code = ord(character)
    return code - 0xDC00 if 0xDC80 <= code <= 0xDCFF else code


def raw_input(prompt: Any = "") -> Any:
    print(prompt, end="", flush=True)
    if not (line := library.BASIC.attribute(sys, "stdin").readline()):
        raise EOFError("EOF when reading a line")
    return as_text(line).removesuffix("\n")


def reload(module: ModuleType) -> ModuleType:
    return module if module is sys else importlib.reload(module)


def bound_method(owner: Any, name: str) -> Any:
    """A file's `read` or `readline`, where it is not called at once."""
    if isinstance(owner, io.IOBase):
        return functools.partial(methods.METHODS[name], owner)
    return getattr(owner, name)


BUILT_IN = {
    "apply": lambda function, arguments=(), keywords=None: function(*arguments, **keywords or {}),
    "basestring": (str, bytes),
    "buffer": lambda data: memoryview(as_bytes(data)),
    "chr": lambda code: as_text(bytes([code])) if code < 256 else chr(code),
    "cmp": lambda a, b: 0 if a == b else 1 if a > b else -1,
    "file": FileType("file", (), {}),
    "filter": list_filter,
    "intern": sys.intern,
    "long": int,
    "map": list_map,
    "open": files.open_file,
    "ord": byte_or_code_point,
    "range": lambda *bounds: list(range(*bounds)),
    "raw_input": raw_input,
    "reduce": functools.reduce,
    "reload": reload,
    "round": round_away_from_zero,
    "sorted": sorted_by_cmp,
    "StandardError": Exception,
    "unichr": chr,
    "unicode": UnicodeType("unicode", (), {}),
    "xrange": range,
    "zip": lambda *iterables: list(zip(*iterables, strict=False)),
}

HELPERS = {
    **methods.METHODS,
    "as_text": as_text,
    "Binary": Binary,
    "bound_method": bound_method,
    "divide": division.divide,
    "divide_in_place": division.divide_in_place,
    **float_index.HELPERS,
    "exception": statements.exception,
    "finish_class": statements.finish_class,
    "removed_attribute": methods.removed_attribute,
    "print": statements.print_items,
    "range": range,
    "repr": repr,
}


def builtins_with(
    modules: library.Library, built_in: dict[str, Any], helpers: dict[str, Any]
) -> dict[str, Any]:
    helpers = {**helpers, "attribute": modules.attribute}
    return {
        **vars(builtins),
        **built_in,
        "__import__": modules.import_module,
        **{PREFIX + name: value for name, value in helpers.items()},
    }
