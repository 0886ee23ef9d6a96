"""How the columns of a table become the input of a data layer."""

import math
import numbers
from collections.abc import Iterable
from types import EllipsisType
from typing import Literal, get_args

from paddle.config.fields import as_int, positive_int, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import Message
from paddle.errors import ConfigError, about
from paddle.pretrained.model import Model, Source, source_name
from paddle.pretrained.tokenizer import Tokenizer
from paddle.proto.Tables_pb2 import TableInput

__all__ = [
    "as_categories",
    "as_category",
    "as_class",
    "as_classes",
    "as_date",
    "as_date_parts",
    "as_next_tokens",
    "as_numbers",
    "as_sparse",
    "as_target",
    "as_tokens",
    "as_word_bag",
    "as_word_sequence",
]

MAX_NGRAM = 16
MAX_BINS = 1024
FILLERS = {"mean": "missing_is_mean", "median": "missing_is_median", "flag": "missing_is_flagged"}

DateOrder = Literal["dmy", "mdy", "ymd"]
Column = str | int
Columns = Column | EllipsisType | Iterable[Column | EllipsisType]


def table_input(kind: str, columns: Iterable[Columns], caller: str = "") -> Message:
    listed: list[object] = []
    for item in columns:
        listed += item if isinstance(item, Iterable) and not isinstance(item, str) else [item]
    if not listed:
        raise ConfigError(f"{caller or 'as_' + kind.lower()} needs a column")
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


def one_of(value: object, choices: Iterable[str], what: str) -> str:
    """The name of a choice in its protobuf enum."""
    if value not in (choices := list(choices)):
        listed = ", ".join(f'"{choice}"' for choice in choices)
        raise ConfigError(f"{what} must be one of {listed}, not {value!r}")
    return str(value).upper()


def date_order(order: DateOrder | None) -> str | None:
    return None if order is None else one_of(order, get_args(DateOrder), "order")


def set_bins(input: Message, bins: int | None) -> None:
    if bins is not None and not 2 <= as_int(bins, "bins") <= MAX_BINS:
        raise ConfigError(f"bins must be from 2 to {MAX_BINS}, not {bins}")
    set_fields(input, bins=bins)


def set_vocabulary(input: Message, min_count: int | None, buckets: int | None) -> Message:
    if min_count is not None and buckets is not None:
        raise ConfigError("give min_count for a vocabulary or buckets for hashing, but not both")
    for name, value in (("min_count", min_count), ("buckets", buckets)):
        if value is not None:
            set_fields(input, **{name: positive_int(value, name)})
    return input


def set_class_names(input: Message, names: Iterable[str | int] | None) -> None:
    if names is None:
        return
    listed = [str(name).strip() for name in names]
    if isinstance(names, str) or not listed or not all(listed) or len(set(listed)) < len(listed):
        raise ConfigError(f"names must be a list of different class names, not {names!r}")
    input.class_names.extend(listed)


def as_numbers(
    *columns: Columns,
    standardize: bool = False,
    missing: float | Literal["mean", "median", "flag"] | None = None,
    scale: Literal["standard", "robust", "quantile"] | None = None,
    bins: int | None = None,
) -> Message:
    """A dense vector, with a number from each column. All statistics are of the training rows.

    Args:
        columns: names, or positions from 0, or lists of these. `...` stands for all the columns
            between its neighbours.
        standardize: the same as `scale="standard"`.
        missing: the value of an empty cell, `NA` and the like: a number, "mean" or "median". "flag"
            is the median, and adds a 0 or 1 for each column that lacks values in training. By
            default such a cell is an error, or in a target, its row is skipped.
        scale: "standard" gives (x - mean) / standard deviation. "robust" gives (x - median) /
            interquartile range, smoothly clipped to between -3 and 3. "quantile" maps the column's
            distribution to a normal one.
        bins: adds a piecewise-linear encoding. Each column is cut at its quantiles into up to so
            many bins, and each bin gives a value from 0 to 1. The default scale is then "robust".

    Example:
        as_numbers("age", "x0", ..., "x9", scale="robust", missing="flag", bins=16)
    """
    input = table_input("NUMBERS", columns)
    if standardize and scale not in (None, "standard"):
        raise ConfigError(f"give standardize=True or scale={scale!r}, but not both")
    set_fields(input, standardize=standardize or scale == "standard")
    if not input.standardize and (scale is not None or bins is not None):
        input.scale = TableInput.Scale.Value(
            one_of(
                "robust" if scale is None else scale, ("standard", "robust", "quantile"), "scale"
            )
        )
    set_bins(input, bins)
    if isinstance(missing, str) and missing in FILLERS:
        setattr(input, FILLERS[missing], True)
    elif missing is not None:
        if not isinstance(missing, numbers.Real) or not math.isfinite(missing):
            raise ConfigError(
                f'missing must be a finite number, "mean", "median" or "flag", not {missing!r}'
            )
        input.missing = missing
    return input


def as_target(*columns: Columns) -> Message:
    """Numbers to predict. They are standardized for training, and come back in their own units.

    That holds for `paddle predict`, the C library, ONNX files and `regression_evaluator`. A row
    that lacks one of the numbers is skipped.

    Args:
        columns: as for `as_numbers`.

    Example:
        as_target("price")
    """
    input = table_input("NUMBERS", columns, "as_target")
    set_fields(input, standardize=True, as_target=True)
    return input


def as_date(*columns: Columns, order: DateOrder | None = None, bins: int | None = None) -> Message:
    """Dates or times as a dense vector: the time itself, and its place in the calendar's cycles.

    The time is scaled as by `as_numbers(scale="robust", missing="flag")`, and kept within the range
    of training. The year, month, week and day each give a sine and a cosine, if training varies in
    them.

    Args:
        columns: as for `as_numbers`.
        order: how to read a date such as 01/02/03. By default a date such as 25/12/2024 shows it,
            and it is an error if none does.
        bins: adds a piecewise-linear encoding of the time, as in `as_numbers`.

    Example:
        as_date("ordered", "shipped", order="dmy")
    """
    input = table_input("DATE", columns)
    set_fields(input, scale=TableInput.ROBUST, missing_is_flagged=True)
    input.MergeFrom(TableInput(date_order=date_order(order)))
    set_bins(input, bins)
    return input


def as_date_parts(
    *columns: Columns,
    parts: Iterable[str] = ("month", "day", "weekday", "hour"),
    order: DateOrder | None = None,
    min_count: int | None = None,
) -> Message:
    """Parts of dates or times as categories, in one sparse binary vector.

    Args:
        columns: as for `as_numbers`.
        parts: any of "year", "month", "day", "weekday", "hour" and "minute". "calendar_week",
            "calendar_day" and "calendar_hour" do not recur: each day in history is a category.
        order: as for `as_date`.
        min_count: as for `as_categories`.

    Example:
        as_date_parts("departure", parts=["weekday", "hour", "calendar_day"])
    """
    input = table_input("DATE_PARTS", columns)
    known = [name.lower() for name, _ in TableInput.DatePart.items()]
    names = [
        one_of(part, known, "a part") for part in ([parts] if isinstance(parts, str) else parts)
    ]
    if not names or len(set(names)) < len(names):
        raise ConfigError(f"parts must be a list of different parts of a date, not {parts!r}")
    input.MergeFrom(TableInput(date_parts=names, date_order=date_order(order)))
    return set_vocabulary(input, min_count, None)


def as_class(
    column: Column,
    names: Iterable[str | int] | None = None,
    positive: str | int | None = None,
    balance: bool = False,
) -> Message:
    """A label: the id of the class that a cell names.

    A row whose label is empty, `NA` or `?` is skipped.

    Args:
        column: its name, or its position from 0.
        names: the classes, by id. By default they are those of the training data, sorted.
        positive: this class gets the id 1, which an AUC takes as positive, and all others get 0.
        balance: weights each row's cross entropy, so that all classes count the same. The scores
            are then probabilities as if all classes were equally common.

    Example:
        as_class("verdict", positive="spam", balance=True)
    """
    input = one_column_input("CLASS", column)
    set_class_names(input, names)
    if positive is not None:
        if names is not None:
            raise ConfigError("give names or positive, but not both; the last name is the positive")
        if not isinstance(positive, str | numbers.Integral) or not str(positive).strip():
            raise ConfigError(f"positive must be the name of a class, not {positive!r}")
        set_fields(input, positive=str(positive).strip())
    set_fields(input, balance=balance or None)
    return input


def as_classes(
    *columns: Columns, names: Iterable[str | int] | None = None, separator: str | None = None
) -> Message:
    """Any number of labels, as a sparse binary vector for `multi_binary_label_cross_entropy`.

    Args:
        columns: one column with lists such as `red, round`, where an empty cell has no label. Or a
            column for each class, which holds 0 or 1.
        names: the classes, by id. By default they are those of the training data, sorted, or else
            the names of the columns.
        separator: what stands between the labels of a list. By default it is any of `,`, `;`, `|`.

    Example:
        as_classes("tags", separator=" ")
    """
    input = table_input("CLASSES", columns)
    set_class_names(input, names)
    if separator is not None:
        if not isinstance(separator, str) or not separator:
            raise ConfigError(f'separator must be a text such as "/", not {separator!r}')
        if len(input.columns) > 1:
            no_effect("separator", "with a column for each class")
        set_fields(input, label_separator=separator)
    return input


def as_category(
    column: Column, min_count: int | None = None, buckets: int | None = None
) -> Message:
    """A categorical feature as an id for an embedding.

    Each category of the training data has an id of its own. A value that training has no id for
    becomes -1, which an embedding maps to zeros.

    Args:
        column: its name, or its position from 0.
        min_count: the categories with fewer training rows share one id, as do those that training
            did not see.
        buckets: hashes the categories into so many ids, in place of a vocabulary. The log says how
            many collide.

    Example:
        as_category("user", min_count=5)
    """
    return set_vocabulary(one_column_input("CATEGORY", column), min_count, buckets)


def as_categories(
    *columns: Columns, min_count: int | None = None, buckets: int | None = None
) -> Message:
    """Categorical features as one sparse binary vector, with an index for each category.

    Args:
        columns: as for `as_numbers`.
        min_count, buckets: as for `as_category`. Each column has its own index for rare categories.

    Example:
        as_categories("country", "C1", ..., "C26", min_count=2)
    """
    return set_vocabulary(table_input("CATEGORIES", columns), min_count, buckets)


def as_word_bag(
    *columns: Columns,
    ngrams: int = 1,
    chars: int | tuple[int, int] | None = None,
    min_count: int | None = None,
    buckets: int | None = None,
) -> Message:
    """A bag of words, as a sparse vector of counts.

    The words get a vocabulary if the data layer's size is left out, or with `min_count`. Otherwise,
    and always with n-grams, each is counted at the index of its hash mod that size.

    Args:
        columns: as for `as_numbers`.
        ngrams: also counts runs of up to so many words of a cell, at most 16. 2 adds bigrams.
        chars: also counts the character n-grams of each word, between a `<` and a `>`. It is their
            length, or the shortest and the longest, at most 16.
        min_count: words that occur less often in training count for nothing.
        buckets: hashes into a vector of this size.

    Example:
        as_word_bag("title", "body", ngrams=2, chars=(3, 5), buckets=2**20)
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
    if min_count is not None and (ngrams > 1 or chars is not None):
        raise ConfigError("n-grams are hashed, so they have no min_count")
    return set_vocabulary(input, min_count, buckets)


def is_ngram_length(n: object) -> bool:
    return isinstance(n, numbers.Integral) and not isinstance(n, bool) and 1 <= int(n) <= MAX_NGRAM


def as_word_sequence(
    *columns: Columns,
    min_count: int | None = None,
    buckets: int | None = None,
    split: Literal["words", "spaces", "chars"] = "words",
    start: bool = False,
    end: bool = False,
) -> Message:
    """Text as a sequence of word ids.

    The words get a vocabulary, in which the ids 0, 1 and 2 are `<s>`, `<e>` and `<unk>`. They are
    hashed with `buckets`, or if the data layer has a size and no other argument is given.

    Args:
        columns: as for `as_numbers`.
        min_count: words that occur less often in training become `<unk>`.
        buckets: hashes the words into so many ids.
        split: "words" ignores case and punctuation. "spaces" splits at white space and "chars" into
            characters, and both keep the text as it is.
        start, end: puts `<s>` before the text, or `<e>` after it. A decoder's input has the first,
            and its label the second.

    Example:
        as_word_sequence("french", split="spaces", min_count=2, end=True)
    """
    input = set_vocabulary(table_input("WORD_SEQUENCE", columns), min_count, buckets)
    if split != "words":
        input.MergeFrom(TableInput(split=one_of(split, ("words", "spaces", "chars"), "split")))
    set_fields(input, adds_start=start or None, adds_end=end or None)
    if buckets is not None and (split != "words" or start or end):
        raise ConfigError("split, start and end need a vocabulary, so leave out buckets")
    return input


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


def as_next_tokens(column: Column, *, tokenizer: Source, max_length: int | None = None) -> Message:
    """A language model's label: for each id that `as_tokens` gives, the id after it.

    After a text's last token comes the model's end token.

    Args:
        column, tokenizer, max_length: the same as for `as_tokens`.

    Example:
        as_next_tokens("story", tokenizer="distilbert/distilgpt2", max_length=128)
    """
    input = as_tokens(column, tokenizer=tokenizer, max_length=max_length)
    if not (ends := Model(input.tokenizer).message.eos_ids):
        raise ConfigError(f"model '{input.tokenizer}': its config.json has no eos_token_id")
    input.last_next_token = ends[0]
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
