"""`ParamAttr(initial_file=path)`: starting values from word vectors or from a NumPy array."""

import gzip
import unicodedata
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.config.state import Message
from paddle.errors import ConfigError
from paddle.log import logger

MAX_LINE_BYTES = 1 << 24

# The trainer's normalization makes these plain too.
PLAIN = str.maketrans("‘’ʼ‐‑‒–—−", "'''------")


def normalized(word: str) -> str:
    if word.isascii():
        return word.lower()
    return unicodedata.normalize("NFKC", word).casefold().translate(PLAIN)


def is_number(text: bytes) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


@dataclass
class InitialFileReader:
    path: str

    def values(self, parameter: Message, columns: Sequence[Message]) -> Any:
        """`columns` are the table inputs whose ids choose the parameter's rows."""
        try:
            with open(self.path, "rb") as file:
                start = file.read(8)
            if start.startswith(b"\x93NUMPY"):
                return self.array()
            if start.startswith(b"PK\3\4"):
                raise ConfigError(f"{self.path} is an archive; unpack the file to use")
            if len(parameter.dims) != 2:
                raise ConfigError(
                    f"{self.path} is no .npy file, and only a matrix takes word vectors"
                )
            rows, width = parameter.dims
            lines = self.lines(start.startswith(b"\x1f\x8b"), width)
            if not columns:
                return self.in_file_order(lines, rows, width)
            return self.by_vocabulary(lines, vocabulary_of(columns), rows, width)
        except (OSError, EOFError, zlib.error) as error:
            reason = getattr(error, "strerror", None) or error
            raise ConfigError(f"cannot read {self.path}: {reason}") from None

    def array(self) -> Any:
        try:
            return np.load(self.path, mmap_mode="r", allow_pickle=False)
        except ValueError as error:
            raise ConfigError(f"cannot read {self.path}: {error}") from None

    def lines(self, is_gzip: bool, width: int) -> Iterator[tuple[int, str, bytes]]:
        """Each vector's line number, its word, and its numbers as text."""
        promised, count = None, 0
        with (gzip.open if is_gzip else open)(self.path, "rb") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
                if len(line) == MAX_LINE_BYTES:
                    raise ConfigError(f"{self.path}, line {number}: it is longer than 16 MiB")
                parts = line.removeprefix(b"\xef\xbb\xbf").split(None, 1)
                if not parts:
                    continue
                word, rest = parts[0], b"".join(parts[1:]).strip()
                # word2vec and fastText begin with the number of vectors and their size.
                if (count, promised) == (0, None) and word.isdigit() and rest.isdigit():
                    promised = int(word)
                    continue
                if count == 0:
                    self.numbers(number, rest, width)
                count += 1
                yield number, word.decode(errors="replace"), rest
        if count == 0 or count < (promised or 0):
            expected = f" of the {promised} that its first line announces" if promised else ""
            raise ConfigError(f"{self.path} has {count} vectors{expected}")

    def numbers(self, line: int, text: bytes, width: int) -> npt.NDArray[np.float32]:
        cells, place = text.split(), f"{self.path}, line {line}"
        if not all(map(is_number, cells)):
            raise ConfigError(
                f"{place}: expected a word and then numbers. Word vectors must be text, as in a "
                ".txt or .vec file, and not a binary .bin file"
            )
        if len(cells) != width:
            raise ConfigError(
                f"{place}: it has {len(cells)} numbers, but the layer's size is {width}"
            )
        with np.errstate(over="ignore"):
            vector = np.array([*map(float, cells)], np.float32)
        if not np.isfinite(vector).all():
            raise ConfigError(f"{place}: it has a number that is not finite")
        return vector

    def in_file_order(self, lines: Iterator[tuple[int, str, bytes]], rows: int, width: int) -> Any:
        values, count = np.empty((rows, width), np.float32), 0
        for count, (number, _, text) in enumerate(lines, 1):
            if count <= rows:
                values[count - 1] = self.numbers(number, text, width)
        if count != rows:
            raise ConfigError(
                f"{self.path} has {count} vectors for {rows} ids. Without a table's vocabulary, id "
                "i takes vector i, so there must be one for each"
            )
        return values

    def by_vocabulary(
        self, lines: Iterator[tuple[int, str, bytes]], vocabulary: list[str], rows: int, width: int
    ) -> Any:
        """A word takes the vector of its own spelling, or else the first of another case."""
        ids: dict[str, list[int]] = {}
        for id, word in enumerate(vocabulary):
            ids.setdefault(normalized(word), []).append(id)
        values = np.empty((rows, width), np.float32)
        found, exact = np.zeros(rows, bool), np.zeros(rows, bool)
        for number, word, text in lines:
            for id in ids.get(normalized(word), ()):
                if exact[id] or (found[id] and word != vocabulary[id]) or is_phrase(text, width):
                    continue
                values[id] = self.numbers(number, text, width)
                found[id], exact[id] = True, word == vocabulary[id]
        if not found.any():
            raise ConfigError(f"{self.path} has none of the {len(vocabulary)} words of the column")
        # The other rows are drawn at the scale of these.
        spread = values[found].std()
        values[~found] = np.random.normal(0, spread, (rows - found.sum(), width))
        logger.info(f"{self.path} has vectors for {found.sum()} of {len(vocabulary)} words")
        return values


def is_phrase(text: bytes, width: int) -> bool:
    """Whether the line's word goes on after a space, as a few of GloVe's do."""
    return len(text.split()) > width and not is_number(text.split(None, 1)[0])


def vocabulary_of(columns: Sequence[Message]) -> list[str]:
    first, *others = [[*(column.vocabulary or column.classes)] for column in columns]
    layers = " and ".join(f"'{column.declared.layer}'" for column in columns)
    if any(other != first for other in others):
        raise ConfigError(f"the data layers {layers} share it, but have different vocabularies")
    if not first:
        raise ConfigError(
            f"word vectors are matched by a vocabulary, and data layer {layers} has none; leave "
            "out its size and buckets="
        )
    return first
