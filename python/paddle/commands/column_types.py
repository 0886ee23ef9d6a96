"""Chooses each column's type, and the task, from the statistics of a table."""

import enum
import os
import re
from collections import Counter, defaultdict
from dataclasses import dataclass

from paddle.config.state import Message
from paddle.errors import UserError

MIN_TEXT_WORDS = 3  # On average.
MAX_CLASS_CODES = 100
UNIQUE_IDS = "ids, which no two rows share"

ID_WORDS = {"id", "idx", "index", "key", "uuid", "guid", "rowid", "rownames", "unnamed"}
CODE_WORDS = {"id", "code", "zip", "zipcode", "postcode", "fips", "sku"}
CLASS_WORDS = {"class", "label", "category", "type", "digit", "group", "cluster", "kind"}
TIME_WORDS = {"year", "yr", "month", "week", "day", "date", "time", "timestamp", "age", "t"}


class Type(enum.Enum):
    """The values name the data layers of a wide table."""

    NUMBER = "numbers"
    CATEGORY = "categories"
    DATE = "dates"
    TEXT = "texts"
    SPARSE = "sparse"
    LEFT_OUT = "left out"
    CLASS = "class"
    TARGET = "target"


@dataclass(frozen=True)
class Column:
    reference: str | int  # Its name, or its position if that is no use.
    position: int
    type: Type
    reason: str
    statistics: Message
    note: str = ""  # What the user should be told.


def literal(value: object) -> str:
    """As Python source on one line, with nothing unprintable."""
    text = repr(value)
    return f'"{text[1:-1]}"' if text.startswith("'") and '"' not in text else text


def words_of(name: str) -> list[str]:
    """Splits snake_case, camelCase and the like."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


def name_ends_with(words: set[str], column: Message) -> bool:
    return bool(words.intersection(words_of(column.name)[-1:]))


def is_numeric(column: Message) -> bool:
    return bool(column.numbers > 0 and column.texts + column.dates == 0)


def is_whole(column: Message) -> bool:
    return is_numeric(column) and column.whole_numbers == column.numbers


def is_meant_as_dates(column: Message) -> bool:
    """Whether it is dates, but perhaps for some cells."""
    return bool(column.dates > 4 * (column.texts + column.numbers))


def is_meant_as_numbers(column: Message) -> bool:
    """Whether it is numbers but for some cells, or numbers with a unit or a currency."""
    has_unit = re.fullmatch(r"[-+]?[$€£¥]?\s?-?\d[\d.,\s]*[%$€£¥]?", column.first_text)
    is_mostly = column.numbers > 4 * (column.texts + column.dates)
    is_meant = is_mostly or (has_unit and not column.numbers and not is_meant_as_dates(column))
    return column.distinct > 20 and bool(is_meant)


def first_text(column: Message) -> str:
    return (
        f"{literal(column.first_text)} ({literal(os.fsdecode(column.first_text_location))[1:-1]})"
    )


def remedy(column: Message) -> str:
    sign = re.search(r"[%$€£¥]", column.first_text)
    return f"Remove the {sign[0]} sign from its cells" if sign else "Mend such cells"


def misreading(column: Message) -> str:
    """Why a column that looks like numbers or dates is not read as such, or else nothing."""
    if is_meant_as_dates(column) and (column.texts or column.numbers):
        cause = first_text(column) if column.texts else "the numbers among them"
        return f"texts and not dates, because of {cause}"
    if is_meant_as_numbers(column) and not is_numeric(column):
        return f"texts and not numbers, because of {first_text(column)}"
    return ""


def note_on_spellings(label: Message) -> str:
    """Such classes are not merged unasked, since they may be meant, as letters are."""
    spellings = defaultdict(list)
    for text in dict.fromkeys(value.text for value in label.commonest):
        spellings[text.casefold()].append(text)
    alike = [texts for texts in spellings.values() if len(texts) > 1]
    if not alike:
        return ""
    size = label.distinct - sum(len(texts) - 1 for texts in alike)
    return (
        f"{literal(alike[0][0])} and {literal(alike[0][1])} count as different classes. To ignore "
        f'letter case, write data_layer("label", size={size}) in the config'
    )


def holds_lists(column: Message) -> bool:
    """Intervals such as `[0, 10]` look the same, but repeat."""
    starts_as_list = re.match(r"\[-?\d[^,]*, ", column.first_text)
    return bool(starts_as_list and column.singletons > column.counted / 2)


def is_unique(column: Message) -> bool:
    return bool(column.distinct == column.counted)


def is_called_id(column: Message) -> bool:
    return name_ends_with(ID_WORDS, column)


def is_numeric_id(column: Message) -> bool:
    if not is_whole(column) or not is_unique(column) or column.counted < 10:
        return False
    if is_called_id(column):
        return True
    if TIME_WORDS.intersection(words_of(column.name)):
        return False
    # Measurements in so narrow a range would have repeated, by the birthday problem.
    span = column.greatest - column.least + 1
    return bool(column.counted**2 > 20 * span or (column.is_increasing and span == column.numbers))


def is_prose(column: Message) -> bool:
    """Codes such as UUIDs have several words too, but no spaces."""
    spaced = [" " in value.text or not value.text.isascii() for value in column.commonest]
    has_words = column.words >= MIN_TEXT_WORDS * column.distinct and sum(spaced) > len(spaced) / 2
    return has_words and bool(column.singletons > column.counted / 5)


def count_of_values(column: Message, noun: str = "values") -> str:
    is_exact = column.counted >= column.numbers + column.dates + column.texts
    return f"{'' if is_exact else 'over '}{column.distinct:,} {noun}"


def range_of(column: Message) -> str:
    return f"numbers from {column.least:.7g} to {column.greatest:.7g}"


def feature_type(column: Message) -> tuple[Type, str]:
    """With the reason."""
    if column.missing and not (column.numbers or column.dates or column.texts):
        return Type.LEFT_OUT, "always missing"
    if column.distinct == 1:
        if not column.missing:
            return Type.LEFT_OUT, "always the same"
        return Type.CATEGORY, "one value"
    if is_numeric_id(column):
        return Type.LEFT_OUT, UNIQUE_IDS
    if is_whole(column) and name_ends_with(CODE_WORDS, column):
        return Type.CATEGORY, f"{count_of_values(column)}, which its name shows to be codes"
    if is_numeric(column):
        return Type.NUMBER, range_of(column)
    if column.dates and not (column.texts or column.numbers):
        return Type.DATE, "dates with times" if column.dates_with_time else "dates"
    if is_prose(column):
        return Type.TEXT, f"text, of about {column.words / column.distinct:.0f} words"
    if column.singletons > 0.95 * column.counted and column.counted >= 10:
        return Type.LEFT_OUT, "ids, which hardly any rows share"
    return Type.CATEGORY, count_of_values(column)


def has_class_codes(label: Message) -> bool:
    """Counts and ratings are whole numbers too, but some of them are much rarer than others."""
    if not is_whole(label) or label.distinct > MAX_CLASS_CODES:
        return False
    if name_ends_with(CLASS_WORDS, label):
        return True
    counts = [value.count for value in label.commonest]
    is_consecutive = label.least in (0, 1) and label.greatest - label.least + 1 == label.distinct
    return bool(is_consecutive and min(counts) >= max(10, max(counts) / 2))


def label_type(label: Message, name: str, task: str | None) -> tuple[Type, str]:
    if label.distinct < 2:
        raise UserError(f"the label {name} is the same in every row, so there is nothing to learn")
    if not is_numeric(label) and (
        task == "regression" or (not task and is_meant_as_numbers(label))
    ):
        raise UserError(
            f"the label {name} has {first_text(label)}, which is no number. {remedy(label)}, or if "
            "its values are classes, give --task=classification"
        )
    if not task and is_numeric(label):
        task = "classification" if label.distinct == 2 or has_class_codes(label) else "regression"
    if task == "regression":
        return Type.TARGET, range_of(label)
    if not task and label.singletons > max(label.counted / 2, 10):
        raise UserError(
            f"the label {name} is no number, and most of its {count_of_values(label)} occur only "
            "once. Name another column, or if they are classes, give --task=classification"
        )
    return Type.CLASS, count_of_values(label, "classes")


def require_known_decimal(column: Message, name: str) -> None:
    if column.distinct > 20 and re.fullmatch(r"-?\d{1,3}[.,]\d{3}", column.first_text):
        raise UserError(
            f"column {name} has {first_text(column)}, and the first rows do not show what its mark "
            "means; give --decimal=. or --decimal=,"
        )


def choose_types(table: Message, task: str | None, dialect: dict[str, object]) -> list[Column]:
    """For each column of a `TableStatistics`, in order."""
    uses = Counter(column.name for column in table.columns)
    columns = []
    for position, column in enumerate(table.columns):
        reference = column.name if column.name and uses[column.name] == 1 else position
        if "decimal" not in dialect:
            require_known_decimal(column, literal(reference))
        note = ""
        if position == table.label:
            type, reason = label_type(column, literal(reference), task)
            note = note_on_spellings(column) if type is Type.CLASS else ""
        elif dialect.get("format") == "libsvm":
            is_features = column.name == "features"
            type = Type.SPARSE if is_features else Type.LEFT_OUT
            reason = "pairs of an index and a value" if is_features else "no features"
        elif holds_lists(column):
            type, reason = Type.LEFT_OUT, 'lists, whose items as_numbers can read as "NAME[0]"'
            note = reason
        elif table.has_header and not (position or column.name) and is_unique(column):
            type, reason = Type.LEFT_OUT, UNIQUE_IDS  # As pandas and R write them.
        elif len(table.columns) == 2 and is_numeric_id(column) and not is_called_id(column):
            type, reason = Type.NUMBER, range_of(column)  # It is all that there is.
        else:
            type, reason = feature_type(column)
            if cause := misreading(column):
                fate = type.value if type is Type.LEFT_OUT else f"read as {type.value}"
                reason = cause
                note = f"{cause}, so it is {fate}. {remedy(column)}, and run `paddle new` again"
            elif column.missing and type is not Type.LEFT_OUT:
                reason += f"; {column.missing:,} missing"
        columns.append(Column(reference, position, type, reason, column, note))
    return columns
