"""Turns Arrow values into the text that a CSV file would have. See doc/reference/tables.md.

So the trainer has one set of rules for all tables, and a file's format cannot change the model.
"""

import re
from typing import Any

from paddle.arrow.library import pyarrow

Array = Any

TICKS_PER_SECOND = {"s": 1.0, "ms": 1e3, "us": 1e6, "ns": 1e9}


def float_text(values: Array) -> Array:
    """The shortest digits that give the same float again."""
    pa, pc = pyarrow(), pyarrow().compute
    if pa.types.is_float16(values.type):
        values = values.cast(pa.float32())
    text = values.cast(pa.string())
    if pc.any(is_nan := pc.is_nan(values)).as_py():
        text = pc.if_else(is_nan, "", text)
    # pandas keeps ids as doubles if one is missing, and Arrow writes large ones with an exponent.
    size = pc.abs(values)
    if pa.types.is_float64(values.type) and (pc.max(size).as_py() or 0) >= 1e10:
        is_whole = pc.and_(pc.equal(values, pc.floor(values)), pc.less(size, 1e16))
        whole = pc.if_else(is_whole, values, 0.0).cast(pa.int64())
        text = pc.if_else(is_whole, whole.cast(pa.string()), text)
    return text


def time_text(values: Array) -> Array:
    """ISO 8601. Each value is written by itself, so that neither its unit nor its file matters."""
    pa, replace = pyarrow(), pyarrow().compute.replace_substring_regex
    zone, unit = getattr(values.type, "tz", None), values.type.unit
    # Arrow looks up every zone in the system's database, which lacks these or may be absent.
    offset = re.fullmatch(r"([+-])(\d\d):(\d\d)", "+00:00" if zone == "UTC" else zone or "")
    if offset:
        seconds = int(f"{offset[1]}60") * (60 * int(offset[2]) + int(offset[3]))
        ticks = pa.compute.add(values.cast(pa.int64()), seconds * int(TICKS_PER_SECOND[unit]))
        values = ticks.cast(pa.timestamp(unit))
    text = values.cast(pa.string())
    if unit != "s":
        text = replace(text, r"(?:(\.\d*[1-9])|\.)0*($|[Z+-])", r"\1\2")
    if offset:
        return pa.compute.binary_join_element_wise(text, offset[0], "")
    if zone:
        return replace(replace(text, "Z$", "+0000"), r"(\d\d)$", r":\1")
    return replace(text, " 00:00:00$", "")


def text_of(values: Array) -> Array:
    """A string or binary array, which may have nulls."""
    pa = pyarrow()
    kind, types = values.type, pa.types
    if isinstance(kind, pa.BaseExtensionType) and kind.extension_name != "arrow.uuid":
        return text_of(values.storage)
    if types.is_dictionary(kind):
        if len(values.dictionary) <= len(values) or types.is_string_view(kind.value_type):
            return text_of(values.dictionary).take(values.indices)
        return text_of(values.dictionary_decode())
    if types.is_floating(kind):
        return float_text(values)
    if types.is_timestamp(kind) or types.is_time(kind):
        return time_text(values)
    if types.is_duration(kind):
        ticks = values.cast(pa.int64()).cast(pa.float64(), safe=False)
        return float_text(pa.compute.divide(ticks, TICKS_PER_SECOND[kind.unit]))
    if "binary" in str(kind) and not types.is_nested(kind):
        return values.cast(pa.binary())  # The trainer checks for UTF-8 where it needs text.
    if types.is_nested(kind) or types.is_interval(kind) or isinstance(kind, pa.BaseExtensionType):
        return pa.array(["" if v is None else str(v) for v in values.to_pylist()], pa.string())
    return values.cast(pa.string())


def is_list(kind: Any) -> bool:
    types = pyarrow().types
    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def item_of(lists: Array, index: int) -> Array:
    """Null where a list is missing or too short."""
    return pyarrow().compute.list_slice(lists, index, index + 1, return_fixed_size_list=True).values


def packed_text(values: Array) -> tuple[bytes, bytes]:
    """The text of all cells, and their int32 offsets. A null is an empty cell."""
    pa = pyarrow()
    text = text_of(values).cast(pa.binary())
    if text.null_count:
        text = text.fill_null(b"")
    # A slice shares the buffers of its whole array.
    _, offsets, data = pa.concat_arrays([text]).buffers()
    return data.to_pybytes() if data else b"", offsets.to_pybytes()[: 4 * (len(text) + 1)]
