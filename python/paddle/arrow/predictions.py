"""Turns the records of `paddle predict` into the kind of table that the caller gave."""

import importlib
import json
from collections.abc import Callable
from typing import Any

from paddle.arrow.frames import Frame, library_of
from paddle.arrow.library import pyarrow


def typed_classes(names: list[str]) -> dict[str, Any]:
    """Booleans or numbers for class names, if all are written as such. Empty for `01` and `1`."""
    if sorted(name.lower() for name in names) == ["false", "true"]:
        return {name: name.lower() == "true" for name in names}
    parsers: list[Callable[[str], Any]] = [int, json.loads]
    for parse in parsers:
        try:
            numbers = {name: parse(name) for name in names}
        except (ValueError, RecursionError):
            continue
        if all(type(n) in (int, float) and str(n) == name for name, n in numbers.items()):
            return numbers if len({*numbers.values()}) == len(numbers) else {}
    return {}


def columns_of(json_lines: bytes, facts: dict[str, Any]) -> dict[str, list[Any]]:
    """`facts` has the names of each field's columns, and its classes."""
    records = json.loads(b"[" + b",".join(json_lines.splitlines()) + b"]")
    columns = {}
    for spread in facts["columns"]:
        field, names = spread["field"], spread["names"]
        typed = typed_classes(facts["classes"].get(field, []))
        for index, name in enumerate(names):
            values = [r[field] if len(names) == 1 else r[field][index] for r in records]
            if typed:
                values = [typed.get(v, v) if isinstance(v, str) else v for v in values]
            elif field not in facts["classes"]:  # JSON has 1 for 1.0.
                values = [float(v) if isinstance(v, int) else v for v in values]
            columns[name] = values
    return columns


def shaped_like(data: Frame, columns: dict[str, list[Any]]) -> Any:
    library = library_of(data)
    if library == "pandas":
        return importlib.import_module("pandas").DataFrame(columns, index=data.index)
    if library == "polars":
        return importlib.import_module("polars").DataFrame(columns, strict=False)
    if library == "pyarrow":
        return pyarrow().table(columns)
    if isinstance(data, list):
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    return columns
