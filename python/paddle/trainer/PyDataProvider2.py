"""`@provider` and the input types, with which a Python function becomes a data source."""

import collections
import functools
import inspect
import itertools
import logging
import pickle as cPickle
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from paddle.config.fields import either
from paddle.config.no_effect import note_problem
from paddle.errors import did_you_mean
from paddle.log import logger

# v1's `import *` hands these modules on, and its demos rely on that.
__all__ = ["cPickle", "collections", "functools", "itertools", "logging"]
__all__ += ["CacheType", "DataType", "InputType", "SequenceType", "provider"]


class SequenceType:
    NO_SEQUENCE, SEQUENCE, SUB_SEQUENCE = range(3)


class DataType:
    Dense, SparseNonValue, SparseValue, Index = range(4)


class CacheType:
    NO_CACHE, CACHE_PASS_IN_MEM = range(2)


class InputType:
    """The kind (`type`), width (`dim`) and nesting (`seq_type`) of one slot."""

    def __init__(self, dim: int, seq_type: int, tp: int) -> None:
        self.dim = dim
        self.seq_type = seq_type
        self.type = tp

    def __repr__(self) -> str:
        kind = ("dense_vector", "sparse_binary_vector", "sparse_float_vector", "integer_value")
        level = ("", "_sequence", "_sub_sequence")
        return f"{kind[self.type]}{level[self.seq_type]}({self.dim})"


def dense_vector(dim: int, seq_type: int = SequenceType.NO_SEQUENCE) -> InputType:
    """`dim` numbers, as a list or a NumPy array of any shape."""
    return InputType(dim, seq_type, DataType.Dense)


def sparse_binary_vector(dim: int, seq_type: int = SequenceType.NO_SEQUENCE) -> InputType:
    """The columns that hold a 1, in any order. A repeated column counts each time."""
    return InputType(dim, seq_type, DataType.SparseNonValue)


def sparse_float_vector(dim: int, seq_type: int = SequenceType.NO_SEQUENCE) -> InputType:
    """(column, value) pairs, in any order."""
    return InputType(dim, seq_type, DataType.SparseValue)


def integer_value(
    value_range: int | None = None,
    seq_type: int = SequenceType.NO_SEQUENCE,
    *,
    dim: int | None = None,
) -> InputType:
    """One id, such as a label or a word. Until v1's 0.9, `value_range` was called `dim`."""
    if (value_range := either(value_range=value_range, dim=dim)) is None:
        raise TypeError("integer_value needs value_range, the number of different ids")
    return InputType(value_range, seq_type, DataType.Index)


def dense_vector_sequence(dim: int) -> InputType:
    """A list of `dense_vector`s."""
    return dense_vector(dim, SequenceType.SEQUENCE)


def dense_vector_sub_sequence(dim: int) -> InputType:
    """A list of lists of `dense_vector`s."""
    return dense_vector(dim, SequenceType.SUB_SEQUENCE)


def sparse_binary_vector_sequence(dim: int) -> InputType:
    """A list of `sparse_binary_vector`s."""
    return sparse_binary_vector(dim, SequenceType.SEQUENCE)


def sparse_binary_vector_sub_sequence(dim: int) -> InputType:
    """A list of lists of `sparse_binary_vector`s."""
    return sparse_binary_vector(dim, SequenceType.SUB_SEQUENCE)


def sparse_float_vector_sequence(dim: int) -> InputType:
    """A list of `sparse_float_vector`s."""
    return sparse_float_vector(dim, SequenceType.SEQUENCE)


def sparse_float_vector_sub_sequence(dim: int) -> InputType:
    """A list of lists of `sparse_float_vector`s."""
    return sparse_float_vector(dim, SequenceType.SUB_SEQUENCE)


def integer_value_sequence(value_range: int | None = None, *, dim: int | None = None) -> InputType:
    """A list of ids, such as the words of a sentence."""
    return integer_value(value_range, SequenceType.SEQUENCE, dim=dim)


def integer_value_sub_sequence(dim: int) -> InputType:
    """A list of lists of ids, such as the sentences of a document."""
    return integer_value(dim, SequenceType.SUB_SEQUENCE)


dense_slot = dense_array = dense_vector
sparse_non_value_slot = sparse_binary_vector
sparse_value_slot = sparse_vector = sparse_float_vector
sparse_vector_sequence = sparse_float_vector_sequence
sparse_vector_sub_sequence = sparse_float_vector_sub_sequence
index_slot = integer_value
integer_sequence = integer_value_sequence

__all__ += [name for name in dir() if name.startswith(("dense_", "sparse_", "index_", "integer_"))]

Generator = Callable[[Any, str], Iterable[Any]]
InputTypes = list[InputType] | tuple[InputType, ...] | dict[str, InputType]


@dataclass(frozen=True)
class DataProvider:
    """What `@provider` makes of a function."""

    generator: Generator
    input_types: InputTypes | None
    init_hook: Callable[..., object] | None
    check_fail_continue: bool
    num_workers: int
    options: dict[str, Any]  # Those that the hook finds on `settings`, and may change.


def _shuffle_choice(value: object) -> bool | None:
    text = str(value).lower()
    if text in ("1", "t", "true", "on"):
        return True
    if text in ("0", "f", "false", "off"):
        return False
    if value is not None:
        logger.warning("should_shuffle=%r is neither true nor false; only training shuffles", value)
    return None


def provider(
    input_types: InputTypes | None = None,
    should_shuffle: object = None,
    pool_size: int = -1,
    min_pool_size: int = -1,
    can_over_batch_size: bool = True,
    calc_batch_size: Callable[[list[Any]], int] | None = None,
    cache: int = CacheType.NO_CACHE,
    check: bool = False,
    check_fail_continue: bool = False,
    init_hook: Callable[..., object] | None = None,
    num_workers: int = 1,
    **others: Any,
) -> Callable[[Generator], DataProvider]:
    """Makes `f(settings, entry)`, which yields the samples of one list entry, a data source.

    Args:
        input_types: a dict from data layer names to types, or a list in the order of the inputs.
        should_shuffle: by default, only the training data is shuffled.
        pool_size: the most samples to shuffle among; -1 is a whole pass, on disk if it is large.
        min_pool_size: the samples to read before training starts; -1 is `pool_size`.
        can_over_batch_size: whether a batch's last sample may take it beyond `batch_size`.
        calc_batch_size: what a sample, given as a list, counts for in `batch_size`.
        cache: with `CacheType.CACHE_PASS_IN_MEM`, `f` runs in the first pass only.
        check: also refuse ids beyond their declared range, repeated columns and surplus items.
        check_fail_continue: with `check`, skip a bad sample instead of stopping.
        init_hook: `hook(settings, file_list, is_train, input_order, **args)`, called once.
        num_workers: how many forked processes share the entries of a shuffled training list. What
            `f` changes in `settings` or in globals is then lost at the end of each pass.
        others: `slots` is the old name of `input_types`. Only v1's providers may give any more.

    Example:
        @provider(input_types={"x": dense_vector(2), "label": integer_value(2)})
        def process(settings, file_name):
            yield {"x": [0.5, 1.0], "label": 1}
    """
    if "slots" in others:
        logger.warning("@provider(slots=...) is an old spelling of input_types")
        input_types = others["slots"] if input_types is None else input_types
    for name in sorted(others.keys() - {"slots", "use_seq"}):  # The types already say the latter.
        hint = did_you_mean(name, inspect.signature(provider).parameters)
        note_problem(f"@provider has no argument '{name}'{hint or '; remove it'}")
    options = {
        "should_shuffle": _shuffle_choice(should_shuffle),
        "pool_size": pool_size,
        "min_pool_size": min_pool_size,
        "can_over_batch_size": can_over_batch_size,
        "calc_batch_size": calc_batch_size,
        "cache": cache,
        "check": check,
    }
    return lambda f: DataProvider(
        f, input_types, init_hook, check_fail_continue, num_workers, options
    )
