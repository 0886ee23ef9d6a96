"""Turns a batch of samples into a machine's inputs."""

import numbers
import operator
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from paddle.python2.strings import as_unicode
from paddle.v2.topology_file import DataTypes
from py_paddle.arrays import Array
from py_paddle.dataprovider_converter import DataProviderConverter, SlotPacker

__all__ = ["DataFeeder"]

Feeding = Mapping[str, int] | Sequence[str] | None

NATIVE_PREFIX = "the batch, "  # Of the machine's message about a sample.


class ScalarPacker(SlotPacker):
    """As in 0.10, a bare number serves as a dense vector of one."""

    def add_dense(self, row: Any) -> None:
        is_bare = self.type.dim == 1 and isinstance(row, numbers.Real)
        super().add_dense([row] if is_bare else row)

    def add_dense_rows(self, rows: Array) -> None:
        is_bare = self.type.dim == 1 and rows.ndim == 1
        super().add_dense_rows(rows[:, np.newaxis] if is_bare else rows)


class DataFeeder(DataProviderConverter):
    """`feeding` says where each input is in a sample: a dict of indices, or a list of names."""

    _packer = ScalarPacker

    def __init__(self, data_types: DataTypes, feeding: Feeding = None) -> None:
        super().__init__([input_type for _, input_type in data_types])
        self.input_names = self._names = [as_unicode(name) for name, _ in data_types]
        if isinstance(feeding, Mapping):
            self.feeding = {as_unicode(name): index for name, index in feeding.items()}
        elif isinstance(feeding, list | tuple | None):
            order = self.input_names if feeding is None else feeding
            self.feeding = {as_unicode(name): index for index, name in enumerate(order)}
        else:
            raise TypeError(f"feeding must be a dict or a list of names, not {feeding!r}")
        for name in self.input_names:
            if name not in self.feeding:
                raise KeyError(f"feeding lacks the input '{name}'; it has {list(self.feeding)}")
        self._positions = [operator.index(self.feeding[name]) for name in self.input_names]

    def _as_inputs(self, samples: list[Any]) -> list[tuple[Any, ...]]:
        """For `_native`, which must take them before the samples change."""
        return [packer.as_input() for packer in self._pack(samples)]

    def _expected(self) -> str:
        places = zip(self.input_names, self._positions, strict=True)
        return "a list or tuple with " + ", ".join(f"'{name}' at {at}" for name, at in places)


@contextmanager
def about_batch(where: str) -> Iterator[None]:
    """Makes the machine's refusal of a sample a ValueError, and puts `where` before any such."""
    try:
        yield
    except (RuntimeError, ValueError) as error:
        if not str(error).startswith((NATIVE_PREFIX, "sample ", "slot ")):
            raise
        raise ValueError(f"{where}, {str(error).removeprefix(NATIVE_PREFIX)}") from None
