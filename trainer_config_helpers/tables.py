"""CSV, TSV and LIBSVM files. The trainer reads them without a provider."""

import codecs
import glob
import numbers
import os
from collections.abc import Iterable, Mapping
from typing import Literal

from paddle.config.data import Data, FileList, TestData, TrainData
from paddle.config.fields import as_float, as_list, positive_int, set_fields
from paddle.config.given_tables import replace_tables
from paddle.config.no_effect import no_effect
from paddle.config.state import Message
from paddle.config.table_sizes import size_from_columns
from paddle.errors import ConfigError
from paddle.proto.Tables_pb2 import Holdout, TableInput, TableSource

from .columns import (
    Column,
    Columns,
    DateOrder,
    date_order,
    table_input,
)

__all__ = ["data_layer_size", "define_table_sources", "holdout"]

POOL_SIZE = 100_000


def data_layer_size(layer: str) -> int:
    """The size that a data layer gets from its columns, without making the layer.

    Args:
        layer: a key of `columns`, in a `define_table_sources` further up.

    Example:
        words = GeneratedInput(data_layer_size("target"), "target_embedding", embedding_size=64)
    """
    return size_from_columns(layer)


def holdout(
    share: float,
    by: Columns | None = None,
    by_time: Column | None = None,
    order: DateOrder | None = None,
) -> Message:
    """The training rows to hold out for testing, as the `test` of `define_table_sources`.

    Args:
        share: between 0 and 1.
        by: a column, or a list of them. Rows that agree in these are on the same side, and about
            that share of such groups is held out.
        by_time: a column of dates or numbers. The latest rows are held out.
        order: as for `as_date`.

    Example:
        holdout(0.1, by="user")
    """
    if not 0 < as_float(share, "the share of rows to test on") < 1:
        raise ConfigError(f"the share of rows to test on must be between 0 and 1, not {share}")
    if by is not None and by_time is not None:
        raise ConfigError("rows are held out by= or by_time=, but not both")
    if order is not None and by_time is None:
        no_effect("order", "without by_time")
    split = TableSource(held_out=share)
    if by is not None:
        groups = table_input("CATEGORIES", [by], "holdout").columns
        if any(column.ends_range for column in groups):
            raise ConfigError(f"by must list its columns, without ..., not {by!r}")
        split.holdout.groups.extend(groups)
    if by_time is not None:
        time, *more = table_input("DATE", [by_time], "holdout").columns
        if more:
            raise ConfigError(f"by_time takes one column, not {by_time!r}")
        split.holdout.MergeFrom(Holdout(time=time, date_order=date_order(order)))
    return split


def require_shared_vocabularies(inputs: Iterable[Message]) -> None:
    """A decoder's input and its label must number their words alike."""
    first: dict[str, Message] = {}
    for input in inputs:
        if input.adds_start or input.adds_end:
            other: Message = first.setdefault(str(list(input.columns)), input)
            if (other.min_count, other.split) != (input.min_count, input.split):
                raise ConfigError(
                    f"'{other.layer}' and '{input.layer}' read the same text, so they need the "
                    "same min_count and split"
                )


def iconv_name(encoding: str) -> str | None:
    """None for UTF-8, which needs no conversion."""
    try:
        name = codecs.lookup(encoding).name
    except (LookupError, TypeError):
        raise ConfigError(f'encoding must be a name such as "cp1252", not {encoding!r}') from None
    if name in ("utf-8", "utf-8-sig"):
        return None
    name = name.replace("_", "-").replace("-le", "le").replace("-be", "be")
    return "macintosh" if name == "mac-roman" else name


def table_data(files: FileList, table: Message) -> Message:
    if isinstance(files, str | os.PathLike) and os.fspath(files).lower().endswith(".list"):
        source = Data("table", files)
    else:
        paths: list[str] = []
        for item in as_list(files):
            if not isinstance(item, str | os.PathLike):
                raise ConfigError(f"expected the name of a file, but got {item!r}")
            path = os.fspath(item)
            paths += [path] if os.path.exists(path) else sorted(glob.glob(path)) or [path]
        source = Data("table", paths)
    source.table.CopyFrom(table)
    return source


def define_table_sources(
    train: FileList | None,
    test: FileList | float | Message | None,
    columns: Mapping[str, Message],
    *,
    format: Literal["csv", "tsv", "libsvm"] = "csv",
    header: bool | None = None,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    shuffle: bool = True,
    pool_size: int = POOL_SIZE,
    cache: bool = False,
) -> None:
    """Reads samples from CSV, TSV or LIBSVM files, which may be compressed, or Parquet or Arrow.

    Args:
        train, test: a file, a pattern such as "part-*.csv", a Python list of these, or a list file
            whose name ends with ".list". One of the two may be None. `test` may also be the share
            of the training rows to hold out, or what `holdout` returns.
        columns: for each data layer, what `as_numbers`, `as_class` or their like returns.
        format: a LIBSVM file has the columns "label", "qid", "features" and "comment". Parquet
            and Arrow files are recognized by their content.
        header: whether a row names the columns. By default, yes if `columns` uses a name, or if the
            first row has words above numbers.
        separator, decimal: the characters between cells and before a fraction. By default they are
            detected from the first rows. " " stands for any run of blanks.
        encoding: that of all the files, such as "cp1252" or "utf-16".
        shuffle: False keeps the training rows in the order of the files.
        pool_size: the most training samples that are shuffled in memory. A larger table is shuffled
            through a temporary file.
        cache: keeps all samples in memory after the first pass, and shuffles them all.

    Example:
        define_table_sources("a.csv", 0.2, {"x": as_numbers(0, ..., 3), "y": as_class("kind")})
    """
    train, test = replace_tables(train, test)
    if train is None and (test is None or isinstance(test, numbers.Real | TableSource)):
        raise ConfigError("define_table_sources needs files to train or test on")
    if format not in ("csv", "tsv", "libsvm"):
        raise ConfigError(f'format must be "csv", "tsv" or "libsvm", not {format!r}')
    if format == "libsvm" and (header, separator, decimal) != (None, None, None):
        raise ConfigError("a LIBSVM file has no header, separator or decimal to choose")
    if decimal not in (None, ".", ","):
        raise ConfigError(f'decimal must be "." or ",", not {decimal!r}')
    if separator is None and format == "tsv":
        separator = "\t"
    if separator is not None and (len(str(separator).encode()) != 1 or separator in '"\r\n\0'):
        raise ConfigError(f"separator must be one ASCII character between cells, not {separator!r}")
    if not isinstance(columns, Mapping):
        raise ConfigError(f"columns must be a dict by data layer, not {columns!r}")

    if pool_size != POOL_SIZE and (cache or not shuffle):
        no_effect("pool_size", "beside cache=True" if cache else "beside shuffle=False")

    table = TableSource(format="LIBSVM" if format == "libsvm" else "CSV")
    for layer, input in columns.items():
        if not isinstance(input, TableInput):
            raise ConfigError(
                f"data layer '{layer}' needs as_numbers(...), as_class(...) or their like, "
                f"not {input!r}"
            )
        table.inputs.append(input)
        set_fields(table.inputs[-1], layer=layer)
    require_shared_vocabularies(table.inputs)
    if isinstance(test, int | float):
        test = holdout(test)
    if isinstance(test, TableSource):
        table.MergeFrom(test)
        test = train
    used = [column for input in table.inputs for column in input.columns]
    has_names = any(
        column.HasField("name") for column in (*used, *table.holdout.groups, table.holdout.time)
    )
    if has_names and header is not None and not header:
        raise ConfigError("with header=False, give columns by their positions")
    set_fields(table, header=has_names or header, separator=separator, decimal=decimal)
    set_fields(table, encoding=iconv_name(encoding))
    set_fields(table, shuffle=shuffle, pool_size=positive_int(pool_size, "pool_size"), cache=cache)

    if train is not None:
        TrainData(table_data(train, table))
    if test is not None:
        TestData(table_data(test, table))
