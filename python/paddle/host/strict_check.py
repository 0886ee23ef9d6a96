"""The extra validation of `@provider(check=True)`."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from paddle.host.packing import BadSample, ColumnPacker, SamplePacker
from paddle.host.provider import ProviderInstance
from paddle.tracebacks import describe
from paddle.trainer.PyDataProvider2 import DataType


def materialize(value: Any) -> Any:
    """Turns iterators into lists, recursively, so that the value can be read twice."""
    if isinstance(value, Iterator | list | tuple):
        return [materialize(item) for item in value]
    return value


def find_problem(column: ColumnPacker) -> str | None:
    if not np.isfinite(np.frombuffer(column.values, np.float32)).all():
        return "a value is not finite"
    if too_large := [index for index in column.ids if index >= column.type.dim]:
        return f"{too_large[0]} is not below {column.type.dim}"
    if column.type.type == DataType.Index:
        return None
    for begin, end in itertools.pairwise(column.row_starts):
        row = column.ids[begin:end]
        if len(set(row)) < len(row) or min(row, default=0) < 0:
            return "an index is repeated or negative"
    return None


def check_strictly(values: Sequence[Any], provider: ProviderInstance) -> list[Any]:
    """Validates a sample in a scratch packer, so that a bad one can be skipped cleanly."""
    if len(values) != len(provider.names):
        raise BadSample(f": it has {len(values)} items, but the inputs are {provider.names}")
    try:
        values = [materialize(value) for value in values]
    except Exception as error:
        raise BadSample(f": {describe(error)}") from None
    trial = SamplePacker(provider.names, provider.types, provider.by_name)
    trial.add(values)
    for name, column in zip(provider.names, trial.columns, strict=True):
        if problem := find_problem(column):
            raise BadSample(f", slot '{name}' ({column.type}): {problem}")
    return values
