"""Validation of users' values, and their conversion to protobuf fields."""

import math
import numbers
from collections.abc import Iterable, Sequence
from typing import Any

from google.protobuf.descriptor import FieldDescriptor

from paddle.config.state import Message
from paddle.errors import ConfigError, did_you_mean
from paddle.python2.strings import Binary, as_unicode

INTEGER_TYPES = (
    FieldDescriptor.CPPTYPE_INT32,
    FieldDescriptor.CPPTYPE_INT64,
    FieldDescriptor.CPPTYPE_UINT32,
    FieldDescriptor.CPPTYPE_UINT64,
)
REAL_TYPES = (FieldDescriptor.CPPTYPE_FLOAT, FieldDescriptor.CPPTYPE_DOUBLE)


def as_float(value: Any, what: str) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or math.isnan(value):
        raise ConfigError(f"{what} must be a number, not {value!r}")
    return float(value)


def as_int(value: Any, what: str) -> int:
    """Also takes 4.0, which is what Python 2's `8 / 2` gives in Python 3."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if not as_float(value, what).is_integer():
        raise ConfigError(f"{what} must be a whole number, not {value!r}; to divide, use //")
    return int(value)


def positive_int(value: Any, what: str) -> int:
    if (number := as_int(value, what)) < 1:
        raise ConfigError(f"{what} must be 1 or more, not {number}")
    return number


def as_list(items: Any) -> list[Any]:
    """A list or tuple as a new list, and anything else as a list of one."""
    return list(items) if isinstance(items, list | tuple) else [items]


def bind_arguments(
    order: Sequence[str], positional: Sequence[Any], keywords: dict[str, Any], others: Iterable[str]
) -> dict[str, Any]:
    """Binds optional arguments to the names in `order`, and drops those that are None.

    `others` may be given too, but only by keyword.
    """
    if len(positional) > len(order):
        raise ConfigError(f"too many arguments: the last that can be given is {order[-1]}")
    given = dict(zip(order, positional, strict=False))
    known = {*order, *others}
    for name in keywords:
        if name in given:
            raise ConfigError(f"argument '{name}' is given twice")
        if name not in known:
            raise ConfigError(f"unknown argument '{name}'{did_you_mean(name, known)}")
    return {name: value for name, value in (given | keywords).items() if value is not None}


def to_field_type(value: Any, field: FieldDescriptor) -> Any:
    if field.cpp_type in INTEGER_TYPES:
        return as_int(value, field.name)
    if isinstance(value, str | Binary) and field.cpp_type == FieldDescriptor.CPPTYPE_STRING:
        return as_unicode(value)
    if field.cpp_type in REAL_TYPES:
        return as_float(value, field.name)
    return (
        bool(value) if field.cpp_type == FieldDescriptor.CPPTYPE_BOOL and value in (0, 1) else value
    )


def set_fields(message: Message, **values: Any) -> None:
    """Sets a message's fields by name. None leaves one unset, and a repeated one is extended."""
    fields = message.DESCRIPTOR.fields_by_name
    for name, value in values.items():
        if name not in fields:
            raise ConfigError(f"unknown argument '{name}'{did_you_mean(name, fields)}")
        if value is None:
            continue
        try:
            if hasattr(repeated := getattr(message, name), "extend"):
                repeated.extend(to_field_type(item, fields[name]) for item in value)
            else:
                setattr(message, name, to_field_type(value, fields[name]))
        except (TypeError, ValueError):
            raise ConfigError(f"{name} cannot be {value!r}") from None


def either(**spellings: Any) -> Any:
    """The value of an argument that has several names, or None. Only one may be given."""
    given = {name: value for name, value in spellings.items() if value is not None}
    if len(given) > 1:
        raise ConfigError(f"{' and '.join(given)} are the same argument; give only one")
    return next(iter(given.values()), None)
