"""Fold 1 of LETOR's MQ2007, for learning to rank. `train` and `test` are readers themselves."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from paddle.v2.caller import Caller
from paddle.v2.data_files import lines_of, reading
from paddle.v2.dataset import common

__all__ = ["fetch", "test", "train"]

URL = (
    "http://www.bigdatalab.ac.cn/benchmark/upload/download_source/"
    "7b6dbbe2-842c-11e4-a536-bcaec51b9163_MQ2007.rar"
)
MD5 = "7be1640ae95c6408dab0ae7207bdc706"

FEATURES = 46
FORMATS = ("listwise", "pairwise", "plain_txt", "pointwise")

Document = tuple[int, Any]  # Its relevance and its features.
Query = tuple[int, list[Document]]  # Its id, and its documents with the best first.


def find(name: str) -> Path:
    folder = Path(common.DATA_HOME, "MQ2007")
    for inside in ("MQ2007/MQ2007/Fold1", "MQ2007/Fold1"):
        if (path := folder / inside / name).is_file():
            return path
    raise common.MissingFile(
        f"the data set's file MQ2007/MQ2007/Fold1/{name} is missing. Download {URL} into the "
        f"folder {folder}, or call paddle.v2.dataset.mq2007.fetch(), and then unpack the RAR there"
    )


def parse(line: bytes, fill_missing: float) -> tuple[int, Document]:
    """A line such as "2 qid:10 1:0.03 2:0.5 #comment"."""
    relevance, query, *pairs = line.decode().split()
    features = np.full(FEATURES, float(fill_missing))
    for pair in pairs:
        number, _, value = pair.partition(":")
        if not 1 <= int(number) <= FEATURES:
            raise ValueError(f"it has feature {number}, and there are {FEATURES}")
        features[int(number) - 1] = float(value)
    return int(query.removeprefix("qid:")), (int(relevance), features)


def read_queries(path: Path, fill_missing: float) -> list[Query]:
    queries: dict[int, list[Document]] = {}
    for number, line in enumerate(lines_of(path.read_bytes()), 1):
        if data := line.partition(b"#")[0].strip():
            with reading(f"line {number} of {path}"):
                query, document = parse(data, fill_missing)
            queries.setdefault(query, []).append(document)
    return [(query, sorted(found, key=lambda each: -each[0])) for query, found in queries.items()]


def samples_of(queries: list[Query], format: str) -> Iterator[tuple[Any, ...]]:
    for query, documents in queries:
        if documents[0][0] <= 0:  # None is relevant.
            continue
        if format == "listwise":
            relevances, features = zip(*documents, strict=True)
            yield np.array(relevances).reshape(-1, 1), np.array(features)
        elif format == "pairwise":
            for better, worse in itertools.combinations(documents, 2):
                if better[0] > worse[0]:
                    yield np.array([1]), better[1].copy(), worse[1].copy()
        else:  # Only the best document, as in v2.
            yield documents[0] if format == "pointwise" else (query, *documents[0])


def read(name: str, format: str, shuffle: bool, fill_missing: float) -> Iterator[tuple[Any, ...]]:
    if format not in FORMATS:
        raise ValueError(f"format must be one of {FORMATS}, and not {format!r}")
    queries = read_queries(find(name), fill_missing)
    if shuffle:
        Caller().shuffle(queries)
    return samples_of(queries, format)


def train(
    format: str = "pairwise", shuffle: bool = True, fill_missing: float = -1
) -> Iterator[tuple[Any, ...]]:
    """([1], the better features, the worse) or, listwise, (a query's relevances, its features)."""
    return read("train.txt", format, shuffle, fill_missing)


def test(
    format: str = "pairwise", shuffle: bool = True, fill_missing: float = -1
) -> Iterator[tuple[Any, ...]]:
    return read("test.txt", format, shuffle, fill_missing)


def fetch() -> str:
    """Downloads the RAR, and returns its path. Unpack it in its folder."""
    return common.download(URL, "MQ2007", MD5)
