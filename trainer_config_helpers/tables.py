"""CSV, TSV and LIBSVM files. The trainer reads them without a provider."""

import codecs
import glob
import math
import numbers
import os
from collections.abc import Iterable, Mapping
from types import EllipsisType
from typing import Literal

from paddle.config.data import Data, FileList, TestData, TrainData
from paddle.config.fields import as_float, as_int, as_list, positive_int, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import Message
from paddle.errors import ConfigError, about
from paddle.pretrained.model import Model, Source, source_name
from paddle.pretrained.tokenizer import Tokenizer
from paddle.proto.Tables_pb2 import TableInput, TableSource

__all__ = [
    "as_categories",
    "as_category",
    "as_class",
    "as_numbers",
    "as_sparse",
    "as_tokens",
    "as_word_bag",
    "as_word_sequence",
    "define_table_sources",
]

POOL_SIZE = 100_000
MAX_NGRAM = 16

Column = str | int
Columns = Column | EllipsisType | Iterable[Column | EllipsisType]


def table_input(kind: str, columns: Iterable[Columns]) -> Message:
    listed: list[object] = []
    for item in columns:
        listed += item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
    if not listed:
        raise ConfigError(f"as_{kind.lower()} needs a column")
    if listed[0] is ...:
        listed.insert(0, 0)
    if listed[-1] is ...:
        listed.append(-1)

    input = TableInput(kind=kind)
    for before, column in zip([None, *listed], listed, strict=False):
        if column is ...:
            continue
        if not isinstance(column, str | numbers.Integral):
            raise ConfigError(f"expected a column's name, its position or ..., but got {column!r}")
        reference = {"name" if isinstance(column, str) else "position": column}
        set_fields(input.columns.add(), ends_range=before is ... or None, **reference)
    return input


def one_column_input(kind: str, column: Column) -> Message:
    input = table_input(kind, [column])
    if len(input.columns) > 1:
        raise ConfigError(f"as_{kind.lower()} takes one column, not {column!r}")
    return input


def as_numbers(
    *columns: Columns, standardize: bool = False, missing: float | Literal["mean"] | None = None
) -> Message:
    """A dense vector, with a number from each column.

    Args:
        columns: names, or positions from 0, or lists of these. `...` stands for all the columns
            between its neighbours.
        standardize: gives (x - mean) / standard deviation, with both from the column's training
            data.
        missing: the value of an empty cell, `NA` and the like: a number, or "mean". By default such
            a cell is an error, or in a target, its row is skipped.

    Example:
        as_numbers("age", "pixel0", ..., "pixel783", standardize=True, missing="mean")
    """
    input = table_input("NUMBERS", columns)
    set_fields(input, standardize=standardize)
    if missing == "mean":
        input.missing_is_mean = True
    elif missing is not None:
        if not isinstance(missing, numbers.Real) or not math.isfinite(missing):
            raise ConfigError(f'missing must be a finite number or "mean", not {missing!r}')
        input.missing = missing
    return input


def as_class(column: Column, names: Iterable[str | int] | None = None) -> Message:
    """A label: the id of the class that a cell names.

    A row whose label is empty, `NA` or `?` is skipped.

    Args:
        column: its name, or its position from 0.
        names: the classes, by id. By default they are those of the training data, sorted.

    Example:
        as_class("verdict", names=["ham", "spam"])
    """
    input = one_column_input("CLASS", column)
    if names is not None:
        listed = [str(name).strip() for name in names]
        if (
            isinstance(names, str)
            or not listed
            or not all(listed)
            or len(set(listed)) < len(listed)
        ):
            raise ConfigError(f"names must be a list of different class names, not {names!r}")
        input.class_names.extend(listed)
    return input


def as_category(column: Column) -> Message:
    """A categorical feature as an id for an embedding.

    The id is hash(cell) mod the data layer's size, or -1 if the cell is missing.

    Args:
        column: its name, or its position from 0.

    Example:
        as_category("user")
    """
    return one_column_input("CATEGORY", column)


def as_categories(*columns: Columns) -> Message:
    """Categorical features as one sparse binary vector, by feature hashing.

    Each cell that is not missing sets the index hash(column, cell) mod the data layer's size.

    Args:
        columns: as for `as_numbers`.

    Example:
        as_categories("country", "C1", ..., "C26")
    """
    return table_input("CATEGORIES", columns)


def as_word_bag(
    *columns: Columns, ngrams: int = 1, chars: int | tuple[int, int] | None = None
) -> Message:
    """A bag of words, as a sparse vector.

    Each word or n-gram is counted at the index of its hash mod the data layer's size.

    Args:
        columns: as for `as_numbers`.
        ngrams: also counts runs of up to so many words of a cell, at most 16. 2 adds bigrams.
        chars: also counts the character n-grams of each word, between a `<` and a `>`. It is their
            length, or the shortest and the longest, at most 16.

    Example:
        as_word_bag("title", "body", ngrams=2, chars=(3, 5))
    """
    input = table_input("WORD_BAG", columns)
    if not is_ngram_length(ngrams):
        raise ConfigError(f"ngrams must be a whole number from 1 to {MAX_NGRAM}, not {ngrams!r}")
    if ngrams > 1:
        input.ngrams = ngrams
    if chars is not None:
        pair = list(chars) if isinstance(chars, tuple | list) else [chars, chars]
        if len(pair) != 2 or not all(map(is_ngram_length, pair)) or pair[0] > pair[1]:
            raise ConfigError(
                f"chars must be a length from 1 to {MAX_NGRAM}, or the shortest and the longest, "
                f"such as (3, 5), not {chars!r}"
            )
        input.min_chars, input.max_chars = pair
    return input


def is_ngram_length(n: object) -> bool:
    return isinstance(n, numbers.Integral) and not isinstance(n, bool) and 1 <= int(n) <= MAX_NGRAM


def as_word_sequence(*columns: Columns) -> Message:
    """Text as a sequence of ids: hash(word) mod the data layer's size, for each word.

    Args:
        columns: as for `as_numbers`.

    Example:
        as_word_sequence("review")
    """
    return table_input("WORD_SEQUENCE", columns)


def as_tokens(*columns: Column, tokenizer: Source, max_length: int | None = None) -> Message:
    """Text as the ids of a pretrained tokenizer, with its special tokens and without padding.

    Args:
        columns: one column, or two for a pair of texts.
        tokenizer: a Hugging Face model's name, or a folder with its tokenizer.json.
        max_length: the most ids of a sample, special tokens included; by default the model's. The
            end of a longer text is cut off, in a pair first that of the longer one.

    Example:
        as_tokens("question", "answer", tokenizer="google-bert/bert-base-uncased", max_length=128)
    """
    input = table_input("TOKENS", columns)
    if len(input.columns) > 2 or any(column.ends_range for column in input.columns):
        raise ConfigError(f"as_tokens takes one column, or two for a pair, not {columns!r}")
    source = source_name(tokenizer)
    with about(f"model '{source}'"):
        model = Model(source)
        special = Tokenizer(model.file("tokenizer.json")).special_tokens(len(input.columns) == 2)
        length = model.max_length() if max_length is None else as_int(max_length, "max_length")
        if length is not None and length < special + len(input.columns):
            raise ConfigError(
                f"max_length={length} leaves no room for text beside {special} special tokens"
            )
        if length and length > (most := model.positions() or length):
            raise ConfigError(f"it takes at most {most} tokens, but max_length is {length}")
    set_fields(input, tokenizer=source, max_length=length)
    return input


def as_sparse(column: Column = "features", first_index: int = 1) -> Message:
    """A sparse vector from text such as `3:0.5 17:1`, by default that of a LIBSVM line.

    Args:
        column: its name, or its position from 0.
        first_index: what the file calls the vector's first element.

    Example:
        as_sparse(first_index=0)
    """
    input = one_column_input("SPARSE", column)
    set_fields(input, first_index=as_int(first_index, "first_index"))
    return input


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
    test: FileList | float | None,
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
    """Reads samples from CSV, TSV or LIBSVM files, which may be compressed.

    Args:
        train, test: a file, a pattern such as "part-*.csv", a Python list of these, or a list file
            whose name ends with ".list". One of the two may be None. `test` may also be the share
            of the training rows to hold out.
        columns: for each data layer, what `as_numbers`, `as_class` or their like returns.
        format: a LIBSVM file has the columns "label", "qid", "features" and "comment".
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
    if train is None and (test is None or isinstance(test, numbers.Real)):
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
    has_names = any(column.HasField("name") for input in table.inputs for column in input.columns)
    if has_names and header is not None and not header:
        raise ConfigError("with header=False, give columns by their positions")
    set_fields(table, header=has_names or header, separator=separator, decimal=decimal)
    set_fields(table, encoding=iconv_name(encoding))
    set_fields(table, shuffle=shuffle, pool_size=positive_int(pool_size, "pool_size"), cache=cache)

    if isinstance(test, int | float):
        if not 0 < as_float(test, "test") < 1:
            raise ConfigError(f"the share of rows to test on must be between 0 and 1, not {test}")
        table.held_out, test = test, train
    if train is not None:
        TrainData(table_data(train, table))
    if test is not None:
        TestData(table_data(test, table))
