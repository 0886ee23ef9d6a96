"""Encodes classes, categories, words and the parts of dates as ids."""

import re

import numpy as np

from paddle.config.state import Message
from paddle.export.tables.calendar import Dates
from paddle.export.tables.expression import Expression
from paddle.export.tables.hashing import MAX_BYTES, Hasher, buckets_of
from paddle.export.tables.strings import (
    PART_OF_WORD,
    UNLISTED,
    WHOLE_WORD,
    Alphabet,
    Characters,
    Strings,
    repeats,
)
from paddle.export.tensor import NO_ID

MISSING_LABELS = ["", *r"? NA N/A n/a #N/A #NA <NA> NaN nan NULL null \N".split()]
MISSING_CATEGORY, RARE_CATEGORY = "<MISSING>", "<UNK>"
START_WORD, END_WORD, UNKNOWN_WORD = range(3)


def vocabulary_of(column: Message) -> dict[tuple[int, str], int]:
    """Ids by column and text."""
    columns = column.vocabulary_columns or [0] * len(column.vocabulary)
    return {key: id for id, key in enumerate(zip(columns, column.vocabulary, strict=True))}


def with_special_ids(
    ids: Expression, is_missing: Expression, columns: Expression, count: int, column: Message
) -> Expression:
    """Gives missing and unknown categories their ids, where training had such categories."""
    g, vocabulary = ids.graph, vocabulary_of(column)
    rare = [vocabulary.get((i, RARE_CATEGORY), NO_ID) for i in range(count)]
    missing = [vocabulary.get((i, MISSING_CATEGORY), rare[i]) for i in range(count)]
    return is_missing.where(g.of(missing)[columns], (ids < 0).where(g.of(rare)[columns], ids))


def class_ids(cells: Expression, column: Message, characters: Characters) -> Expression:
    names = [*column.classes]
    alphabet = Alphabet(characters, [*names, *map(characters.normalized, names)])
    texts = alphabet.read(cells)
    exact = texts.lookup({(0, name): id for id, name in reversed([*enumerate(names)])})

    def key_of(name: str) -> str:
        is_integer = re.fullmatch(r"[-+]?\d{1,15}(\.0*)?", name)
        return str(int(float(name))) if is_integer else characters.normalized(name)

    keys = alphabet.normalize(texts.without_point_zero())
    alike = keys.lookup({(0, key_of(name)): id for id, name in reversed([*enumerate(names)])})
    is_missing = texts.is_one_of(MISSING_LABELS)
    # NA is not another spelling of Na.
    is_marker = cells.graph.of([name in MISSING_LABELS for name in names])[alike]
    ids = (exact >= 0).where(exact, (is_missing & ~is_marker).where(NO_ID, alike))
    is_unknown = (ids < 0) & ~is_missing
    if any(re.fullmatch(r"-?\d+", key_of(name)) for name in names):
        # To the trainer 07, +7 and 7e0 are 7 too.
        is_number = keys.total(~keys.codes.is_one_of("0123456789+-.,e")).equals(0)
        has_digit = keys.total(keys.codes.is_one_of("0123456789")) > 0
        is_odd = (keys.total(keys.codes.is_one_of("+.,e")) > 0) | (
            keys.at(0).equals(ord("0")) & (keys.sizes > 1)
        )
        problem = f"data layer '{column.declared.layer}' needs its numbers spelled as in training"
        ids = ids.checked(is_unknown & is_number & has_digit & is_odd, problem)
    return is_unknown.where(0, ids) if column.is_one_vs_rest else ids


def hashable_sizes(hasher: Hasher, column: Message) -> Expression:
    sizes = hasher.bytes.sizes
    problem = (
        f"data layer '{column.declared.layer}' has a word or a category of over {MAX_BYTES} bytes"
    )
    return sizes.checked(sizes > MAX_BYTES, problem)


def category_ids(
    cells: Expression, column: Message, characters: Characters, hashes_missing: bool
) -> Expression:
    """One for each cell, which are listed row by row."""
    g, count = cells.graph, len(column.positions)
    alphabet = Alphabet(characters, column.vocabulary or None)
    texts, columns = alphabet.read(cells), g.arange(cells.size) % count
    keys = alphabet.normalize(texts.without_point_zero())
    is_missing = keys.sizes.equals(0)
    if column.vocabulary or not hashes_missing:
        is_missing |= texts.is_one_of(MISSING_LABELS)
    if column.vocabulary:
        ids = keys.lookup(vocabulary_of(column), columns)
        return with_special_ids(ids, is_missing, columns, count, column)
    hasher = Hasher(keys)
    hashes = hasher.hashes(hasher.bytes.starts, hashable_sizes(hasher, column), columns)
    problem = f"data layer '{column.declared.layer}' has a private or unassigned character"
    ids = buckets_of(hashes, column.size).checked(keys.codes.equals(UNLISTED), problem)
    return is_missing.where(NO_ID, ids)


def date_part_ids(dates: Dates, column: Message) -> Expression:
    """One for each part of each date."""
    g, declared = dates.day.graph, column.declared
    parts = [
        dates.part(declared.DatePart.Name(part)).reshape(-1, 1) for part in declared.date_parts
    ]
    count = len(column.positions) * len(parts)
    columns = g.of(np.arange(count))
    table = {
        int(text) * count + i: id
        for (i, text), id in vocabulary_of(column).items()
        if text not in (MISSING_CATEGORY, RARE_CATEGORY)
    }
    ids = (g.concat(*parts, axis=1).reshape(-1, count) * count + columns).lookup(table, NO_ID)
    is_missing = g.Expand(dates.is_missing.reshape(-1, 1), [1, len(parts)]).reshape(-1, count)
    return with_special_ids(ids, is_missing, columns, count, column)


def padded(ids: Expression, rows: Expression, batch: Expression) -> tuple[Expression, Expression]:
    """Ids that are listed row by row as [batch, entry], padded with −1, and each row's count."""
    g = ids.graph
    counts = g.totals(g.Expand(1, rows.size), rows, batch)
    steps = g.arange(g.Max(g.ReduceMax(counts), 1))
    places = g.CumSum(counts, 0, exclusive=1).reshape(-1, 1) + steps
    return g.concat(ids, [NO_ID])[(steps < counts.reshape(-1, 1)).where(places, -1)], counts


def character_ngrams(words: Strings, column: Message) -> tuple[Expression, Expression]:
    """Their hashes, and the word of each."""
    g, declared = words.codes.graph, column.declared
    owners, places = repeats(words.sizes + 2)
    letters = g.concat([0], words.codes, [0])[words.starts[owners] + places]
    last = words.sizes[owners] + 1
    codes = places.equals(0).where(ord("<"), places.equals(last).where(ord(">"), letters))
    hasher = Hasher(Strings(codes, owners, words.count))
    data = hasher.bytes.codes
    offsets = g.concat(g.arange(data.size).only(~data.between(0x80, 0xBF)), data.size)
    counts = g.Max(g.Min(last - places + 1, declared.max_chars) - declared.min_chars + 1, 0)
    firsts, extra = repeats(counts)
    sizes = offsets[firsts + extra + declared.min_chars] - offsets[firsts]
    return hasher.hashes(offsets[firsts], sizes, sizes * 0 + 1), owners[firsts]


def hashed_words(
    words: Strings, cells: Expression, column: Message
) -> list[tuple[Expression, Expression]]:
    """For each kind of n-gram, the hashes and their cells."""
    g, hasher = cells.graph, Hasher(words)
    sizes, lasts, hashes = hashable_sizes(hasher, column), g.arange(cells.size), cells * 0
    lists = []
    for _ in range(column.declared.ngrams):
        # An n-gram is hashed as its last word, seeded with the hash of the words before it.
        hashes = hasher.hashes(hasher.bytes.starts[lasts], sizes[lasts], hashes)
        lists.append((hashes, cells[lasts]))
        goes_on = g.concat(cells, [-1])[lasts + 1].equals(cells[lasts])
        lasts, hashes = (lasts + 1).only(goes_on), hashes.only(goes_on)
    if column.declared.min_chars > 0:
        hashes, owners = character_ngrams(words, column)
        lists.append((hashes, cells[owners]))
    return lists


def word_ids(
    cells: Expression, column: Message, characters: Characters
) -> tuple[Expression, Expression]:
    """[batch, entry], and for a sequence its lengths."""
    g, declared, count = cells.graph, column.declared, len(column.positions)
    if declared.split == declared.WORDS:
        alphabet = Alphabet(characters)
        words, sources = alphabet.words(alphabet.normalize(alphabet.read(cells)))
    else:
        texts = Alphabet(characters, column.vocabulary).read(cells)
        by_blanks = (texts.codes > ord(" ")).to_int() * PART_OF_WORD
        is_spaced = declared.split == declared.SPACES
        words, sources = texts.split(by_blanks if is_spaced else texts.codes * 0 + WHOLE_WORD)

    batch = cells.size // count
    if not column.vocabulary:
        lists = [
            padded(buckets_of(hashes, column.size), owners // count, batch)
            for hashes, owners in hashed_words(words, sources, column)
        ]
        return g.concat(*(ids for ids, _ in lists), axis=1), lists[0][1]

    vocabulary = vocabulary_of(column)
    ids = words.lookup(vocabulary)
    is_sequence = declared.kind == declared.WORD_SEQUENCE
    unknown = UNKNOWN_WORD if is_sequence else vocabulary.get((0, RARE_CATEGORY), NO_ID)
    ids, lengths = padded((ids < 0).where(unknown, ids), sources // count, batch)
    if declared.adds_start:
        ids, lengths = g.Pad(ids, [0, 1, 0, 0], START_WORD), lengths + 1
    if declared.adds_end:
        ids = g.Pad(ids, [0, 0, 0, 1], NO_ID)
        is_end = g.arange(g.Shape(ids, start=1)).equals(lengths.reshape(-1, 1))
        ids, lengths = is_end.where(END_WORD, ids), lengths + 1
    steps = g.Max(g.ReduceMax(lengths), 1)
    return g.Slice(ids, [0], steps, [1]), lengths
