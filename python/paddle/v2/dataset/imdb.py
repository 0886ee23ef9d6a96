"""IMDB's film reviews. A sample is (word ids, 0 for a positive review or 1 for a negative one)."""

import array
import functools
import itertools
import re
import string
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from paddle.python2.strings import as_bytes
from paddle.v2.data_files import tar_members
from paddle.v2.dataset import common, vocabulary
from paddle.v2.reader.decorator import Reader

__all__ = ["build_dict", "fetch", "test", "train", "word_dict"]

URL = "http://ai.stanford.edu/%7Eamaas/data/sentiment/aclImdb_v1.tar.gz"
MD5 = "7c2ac02c03563afcf9b574c7e56c153a"

PUNCTUATION = string.punctuation.encode()


def reviews(path: str, pattern: re.Pattern[Any]) -> Iterator[tuple[str, list[bytes]]]:
    """The name and the words of each member that matches."""

    def matches(name: str) -> object:
        return pattern.match(name if isinstance(pattern.pattern, str) else as_bytes(name))

    for name, text in tar_members(path, matches, f"a file that matches {pattern.pattern}"):
        yield name, text.translate(None, PUNCTUATION).lower().split()


def build_dict(pattern: re.Pattern[Any], cutoff: int) -> dict[str, int]:
    """Ids for the words that occur more than `cutoff` times in the members that match."""
    counts: Counter[bytes] = Counter()
    for _, words in reviews(common.cached(URL, "imdb"), re.compile(pattern)):
        counts.update(words)
    return vocabulary.for_caller(vocabulary.by_frequency(counts, cutoff))


def word_dict() -> dict[str, int]:
    return build_dict(re.compile(r"aclImdb/(train|test)/(pos|neg)/.*\.txt$"), 150)


class IterableReader:
    """Also iterable, since programs for some releases write `lambda: imdb.train(words)`."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader

    def __iter__(self) -> Iterator[Any]:
        return iter(self._reader())

    __call__ = __iter__


def reader_of(part: str, word_idx: Mapping[Any, int]) -> Reader:
    path, ids = common.cached(URL, "imdb"), vocabulary.from_caller(word_idx)
    unknown = ids[vocabulary.UNKNOWN]

    @functools.cache  # The archive has one class after the other, so the ids are held anyway.
    def by_class() -> tuple[list[Any], list[Any]]:
        classes: tuple[list[Any], list[Any]] = ([], [])
        for name, words in reviews(path, re.compile(rf"aclImdb/{part}/(pos|neg)/.*\.txt$")):
            review = array.array("i", [ids.get(word, unknown) for word in words])
            classes[name.startswith(f"aclImdb/{part}/neg/")].append(review)
        return classes

    def samples() -> Iterator[tuple[list[int], int]]:
        for pair in itertools.zip_longest(*by_class()):
            yield from (
                (each.tolist(), label) for label, each in enumerate(pair) if each is not None
            )

    return IterableReader(samples)


def train(word_idx: Mapping[Any, int]) -> Reader:
    """The classes alternate, starting with a positive review."""
    return reader_of("train", word_idx)


def test(word_idx: Mapping[Any, int]) -> Reader:
    return reader_of("test", word_idx)


def fetch() -> None:
    common.download(URL, "imdb", MD5)
