"""The Penn Treebank, as Mikolov prepared it for language models."""

import functools
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from paddle.v2.data_files import lines_of, tar_files
from paddle.v2.dataset import common, vocabulary
from paddle.v2.reader.decorator import Reader, require_count

__all__ = ["DataType", "build_dict", "fetch", "test", "train"]

URL = "http://www.fit.vutbr.cz/~imikolov/rnnlm/simple-examples.tgz"
MD5 = "30177ea32e27c525793142b6bf2c8e2d"

TRAIN_FILE = "simple-examples/data/ptb.train.txt"
TEST_FILE = "simple-examples/data/ptb.valid.txt"


class DataType:
    NGRAM = 1  # Each window of n ids, as a tuple.
    SEQ = 2  # (<s> and a line's ids, those ids and <e>). With n > 0, longer ones are skipped.


def sentences(text: bytes) -> Iterator[list[bytes]]:
    return ([b"<s>", *line.split(), b"<e>"] for line in lines_of(text))


def build_dict(min_word_freq: int = 50) -> dict[str, int]:
    """Ids for the words that occur more than `min_word_freq` times in the two files."""
    texts = tar_files(common.cached(URL, "imikolov"), TRAIN_FILE, TEST_FILE)
    counts = Counter(word for text in texts for words in sentences(text) for word in words)
    return vocabulary.for_caller(vocabulary.by_frequency(counts, min_word_freq))


def reader_of(member: str, word_idx: Mapping[Any, int], n: int, data_type: int) -> Reader:
    if data_type not in (DataType.NGRAM, DataType.SEQ):
        raise ValueError(f"data_type must be DataType.NGRAM or DataType.SEQ, not {data_type!r}")
    if data_type == DataType.NGRAM:
        n = require_count(n, "n")
    path, ids = common.cached(URL, "imikolov"), vocabulary.from_caller(word_idx)
    unknown = ids[vocabulary.UNKNOWN]
    text = functools.cache(lambda: tar_files(path, member)[0])

    def samples() -> Iterator[tuple[Any, ...]]:
        for words in sentences(text()):
            line = [ids.get(word, unknown) for word in words]
            if data_type == DataType.NGRAM:
                yield from (tuple(line[end - n : end]) for end in range(n, len(line) + 1))
            elif n <= 0 or len(line) - 1 <= n:
                yield line[:-1], line[1:]

    return samples


def train(word_idx: Mapping[Any, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    return reader_of(TRAIN_FILE, word_idx, n, data_type)


def test(word_idx: Mapping[Any, int], n: int, data_type: int = DataType.NGRAM) -> Reader:
    return reader_of(TEST_FILE, word_idx, n, data_type)


def fetch() -> None:
    common.download(URL, "imikolov", MD5)
