"""Lists of strings as tensors of code points, with the trainer's normalization and splitting.

Standard ONNX cannot take a string apart, so ONNX Runtime's own Tokenizer operator does that.
"""

import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from onnx import TensorProto, helper

from paddle.config.state import Message
from paddle.export.tables.expression import Expression

BETWEEN_WORDS, PART_OF_WORD, WHOLE_WORD = range(3)
UNLISTED = 0xFFFF  # Stands for any character that a model has no use for. It is between words.
CODE_POINTS = 0x110000
MOST_MARKS = 3  # That compose with one letter.


def wrapped(number: int) -> int:
    """As an int64."""
    return (number + 2**63) % 2**64 - 2**63


def repeats(counts: Expression) -> tuple[Expression, Expression]:
    """Repeats each index `counts` times. Returns those indices, and each one's number from 0."""
    g = counts.graph
    ends, total = g.CumSum(counts, 0), g.ReduceSum(counts)
    marks = g.totals(g.Expand(1, ends.size), ends, total + 1)
    sources = g.Slice(g.CumSum(marks, 0), [0], total)
    return sources, g.arange(total) - (ends - counts)[sources]


@dataclass(frozen=True)
class Strings:
    """The characters of all strings in a row, each with the number of its string."""

    codes: Expression
    owners: Expression
    count: Expression

    def total(self, values: Expression) -> Expression:
        """For each string, the sum of a value or a flag of its characters."""
        return self.codes.graph.totals(values.to_int(), self.owners, self.count)

    @property
    def sizes(self) -> Expression:
        return self.total(self.codes >= 0)

    @property
    def starts(self) -> Expression:
        return self.codes.graph.CumSum(self.sizes, 0, exclusive=1)

    @property
    def places(self) -> Expression:
        """Of each character in its string."""
        return self.codes.graph.arange(self.codes.size) - self.starts[self.owners]

    def at(self, places: Expression | int) -> Expression:
        """For each string its character at a place, or −1 if that is outside it."""
        g = self.codes.graph
        is_inside = (g.of(places) >= 0) & (self.sizes > places)
        return g.concat(self.codes, [-1])[is_inside.where(self.starts + places, -1)]

    def before(self, values: Expression, first: int) -> Expression:
        """For each character the value of the one before it, or `first` at a string's start."""
        g = values.graph
        return (self.places > 0).where(g.Slice(g.concat([first], values), [0], [-1]), first)

    def only(self, flags: Expression) -> "Strings":
        return Strings(self.codes.only(flags), self.owners.only(flags), self.count)

    def trimmed(self) -> "Strings":
        g, is_ink = self.codes.graph, (self.codes > ord(" ")).to_int()
        inks = self.total(is_ink)
        seen = g.CumSum(is_ink, 0) - g.CumSum(inks, 0, exclusive=1)[self.owners]
        return self.only((seen > 0) & (seen - is_ink < inks[self.owners]))

    def without_point_zero(self) -> "Strings":
        """pandas writes 12 as 12.0 in an integer column that has a missing value."""
        ends_so = self.at(self.sizes - 2).equals(ord(".")) & self.at(self.sizes - 1).equals(
            ord("0")
        )
        is_whole = ends_so & self.total(~self.codes.is_one_of("-0123456789")).equals(1)
        return self.only(self.places < (self.sizes - 2 * is_whole.to_int())[self.owners])

    def split(self, roles: Expression) -> tuple["Strings", Expression]:
        """The words, by each character's role, and the string that each comes from."""
        g = roles.graph
        goes_on = roles.equals(PART_OF_WORD) & self.before(roles, BETWEEN_WORDS).equals(
            PART_OF_WORD
        )
        is_kept = roles > BETWEEN_WORDS
        begins = is_kept & ~goes_on
        sources, owners = self.owners.only(begins), g.CumSum(begins.to_int(), 0) - 1
        return Strings(self.codes.only(is_kept), owners.only(is_kept), sources.size), sources

    def lookup(
        self, table: Mapping[tuple[int, str], int], columns: Expression | int = 0
    ) -> Expression:
        """The value of each (column, string), or −1. It compares 64-bit multilinear hashes."""
        g, longest = self.codes.graph, max((len(text) for _, text in table), default=0)
        factors = np.random.RandomState(0).randint(-(2**63), 2**63, longest + 2, np.int64) | 1
        of_column, *of_places = factors.tolist()
        keys = {
            wrapped(
                column * of_column
                + sum((ord(c) + 1) * f for c, f in zip(text, of_places, strict=False))
            ): value
            for (column, text), value in table.items()
        }
        hashes = self.total((self.codes + 1) * g.of(of_places)[g.Min(self.places, longest)])
        return g.Add(hashes, g.of(columns) * of_column).lookup(keys, -1)

    def is_one_of(self, texts: Iterable[str]) -> Expression:
        return self.lookup({(0, text): 0 for text in texts}) >= 0

    def utf8(self) -> "Strings":
        """With bytes in place of code points."""
        g = self.codes.graph
        more = sum(
            ((self.codes >= limit).to_int() for limit in (0x800, 0x10000)),
            (self.codes >= 0x80).to_int(),
        )
        sources, numbers = repeats(more + 1)
        bits = self.codes[sources] // g.of([1, 2**6, 2**12, 2**18])[more[sources] - numbers]
        first = bits + g.of([0, 0xC0, 0xE0, 0xF0])[more[sources]]
        return Strings(
            (numbers > 0).where(bits % 64 + 0x80, first), self.owners[sources], self.count
        )


def decomposed(text: str) -> str:
    return unicodedata.normalize("NFD", text)


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


class Characters:
    """What the trainer does with each character."""

    def __init__(self, message: Message) -> None:
        self.roles = np.frombuffer(message.roles, np.uint8)
        self.changes: dict[int, str] = dict(message.normalized)

    def normalized(self, text: str) -> str:
        return composed(text.translate(self.changes))

    @cached_property
    def assigned(self) -> list[int]:
        # Those that are between words lie in the first two planes.
        unused = ("Cn", "Co", "Cs")
        codes = {code for code in range(0x20000) if unicodedata.category(chr(code)) not in unused}
        return sorted(codes.union(self.changes, np.flatnonzero(self.roles).tolist()))

    @cached_property
    def parts(self) -> dict[int, str]:
        """What each character becomes when it is normalized and decomposed, unless it stays."""
        parts = ((code, decomposed(self.changes.get(code, chr(code)))) for code in self.assigned)
        return {code: text for code, text in parts if text != chr(code)}


class Alphabet:
    """The characters that a graph tells apart. Each takes room in the file."""

    def __init__(self, characters: Characters, known: Iterable[str] | None = None) -> None:
        """With `known`, only those that those texts or ASCII can be spelled with."""
        self.characters, self.changes = characters, characters.changes
        if known is None:
            self.codes = characters.assigned
            return
        spelled = "".join({*"".join(known)})
        wanted = {*map(chr, range(128)), *decomposed(spelled)}
        codes = {code for code, parts in characters.parts.items() if wanted.issuperset(parts)}
        self.codes = sorted(codes.union(map(ord, [*wanted, *spelled])))

    def read(self, cells: Expression) -> Strings:
        """Takes a 1-D tensor of strings apart, and trims them as the cells of a file are."""
        g = cells.graph
        letters = g.Tokenizer(
            cells, domain="com.microsoft", mark=0, mincharnum=1, pad_value="<pad>", separators=[""]
        )
        g.declared[letters.name] = helper.make_tensor_value_info(
            letters.name, TensorProto.STRING, [None, None]
        )
        padded = g.LabelEncoder(
            letters,
            domain="ai.onnx.ml",
            keys_strings=["<pad>", *map(chr, self.codes)],
            values_int64s=[-1, *self.codes],
            default_int64=UNLISTED,
        )
        codes = g.Reshape(padded, g.Unsqueeze(g.Size(padded), [0]), allowzero=1)
        owners = g.arange(codes.size) // g.Max(g.Shape(padded, start=1), 1)
        return Strings(codes, owners, cells.size).only(codes >= 0).trimmed()

    def normalize(self, texts: Strings) -> Strings:
        g = texts.codes.graph
        changes = {code: self.changes[code] for code in self.codes if code in self.changes}
        sizes = np.array([*map(len, changes.values()), 1])
        entries = texts.codes.lookup({code: i for i, code in enumerate(changes)}, -1)
        sources, numbers = repeats(g.of(sizes)[entries])
        spellings = g.of([*map(ord, "".join(changes.values())), 0])
        changed = spellings[g.of(sizes.cumsum() - sizes)[entries[sources]] + numbers]
        codes = (entries[sources] >= 0).where(changed, texts.codes[sources])
        texts = Strings(codes, texts.owners[sources], texts.count)
        for _ in range(MOST_MARKS if self.compositions else 0):
            texts = self.compose(texts)
        return texts.trimmed()

    @cached_property
    def compositions(self) -> dict[int, int]:
        """For a letter and a mark after it, the letter that they make."""
        pairs = {}
        for code in self.codes:
            parts = "" if code in self.changes else self.characters.parts.get(code, "")
            for i in range(1, len(parts)):
                base = composed(parts[:i] + parts[i + 1 :])
                if len(base) == 1 and composed(base + parts[i]) == chr(code):
                    pairs[ord(base) * CODE_POINTS + ord(parts[i])] = code
        return pairs

    def compose(self, texts: Strings) -> Strings:
        g = texts.codes.graph
        pairs = texts.before(texts.codes, UNLISTED) * CODE_POINTS + texts.codes
        made = pairs.lookup(self.compositions, -1)
        with_next = g.Slice(g.concat(made, [-1]), [1], made.size + 1)
        codes = (with_next >= 0).where(with_next, texts.codes)
        return Strings(codes, texts.owners, texts.count).only(made < 0)

    def words(self, texts: Strings) -> tuple[Strings, Expression]:
        """Of normalized texts."""
        roles = np.append(np.trim_zeros(self.characters.roles, "b"), np.uint8(BETWEEN_WORDS))
        g = texts.codes.graph
        return texts.split(g.of(roles)[g.Min(texts.codes, len(roles) - 1)].to_int())
