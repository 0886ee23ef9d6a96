"""A subset of WMT14's French to English. A sample is (<s> source <e>, <s> target, target <e>)."""

import functools
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paddle.errors import UserError
from paddle.v2.caller import Caller
from paddle.v2.data_files import decompressed, lines_of, reading, tar_files, tar_members
from paddle.v2.dataset import common, vocabulary
from paddle.v2.parameters import Parameters
from paddle.v2.reader.decorator import Reader, require_count

__all__ = ["fetch", "gen", "get_dict", "model", "test", "train"]

URL_TRAIN = "http://paddlepaddle.cdn.bcebos.com/demo/wmt_shrinked_data/wmt14.tgz"
MD5_TRAIN = "0791583d57d5beb693b9414c5b36798c"
URL_MODEL = "http://paddlepaddle.bj.bcebos.com/demo/wmt_14/wmt14_model.tar.gz"
MD5_MODEL = "0cb4a5366189b6acba876491c8724fa3"

START, END, UNK = "<s>", "<e>", "<unk>"
UNK_IDX = 2
MAX_LENGTH = 80


def read_dicts(path: str, dict_size: int) -> list[dict[bytes, int]]:
    size = require_count(dict_size, "dict_size")
    texts = tar_files(path, "src.dict", "trg.dict")
    return [vocabulary.by_position(lines_of(text)[:size]) for text in texts]


def get_dict(dict_size: int, reverse: bool = True) -> tuple[dict[Any, Any], ...]:
    """The source's and the target's words by id or, without `reverse`, the ids by word."""
    dicts = map(vocabulary.for_caller, read_dicts(common.cached(URL_TRAIN, "wmt14"), dict_size))
    if not reverse:
        return tuple(dicts)
    return tuple(Caller().mapping([(i, word) for word, i in ids.items()]) for ids in dicts)


def reader_of(member: str, dict_size: int) -> Reader:
    path = common.cached(URL_TRAIN, "wmt14")
    dicts = functools.cache(lambda: read_dicts(path, dict_size))

    def samples() -> Iterator[tuple[list[int], ...]]:
        source_ids, target_ids = dicts()
        start, end = START.encode(), END.encode()
        if start not in target_ids or end not in target_ids:
            raise UserError(f"the first {dict_size} words of trg.dict in {path} lack <s> or <e>")
        for _, text in tar_members(path, lambda name: name.endswith(member), member):
            for line in lines_of(text):
                if len(fields := line.strip().split(b"\t")) != 2:
                    continue
                source = [source_ids.get(w, UNK_IDX) for w in (start, *fields[0].split(), end)]
                target = [target_ids.get(w, UNK_IDX) for w in fields[1].split()]
                if max(len(source), len(target)) <= MAX_LENGTH:
                    yield source, [target_ids[start], *target], [*target, target_ids[end]]

    return samples


def train(dict_size: int) -> Reader:
    return reader_of("train/train", dict_size)


def test(dict_size: int) -> Reader:
    return reader_of("test/test", dict_size)


def gen(dict_size: int) -> Reader:
    return reader_of("gen/gen", dict_size)


def model() -> Parameters:
    """The book's trained translation model."""
    with reading(path := common.cached(URL_MODEL, "wmt14")):
        archive = io.BytesIO(decompressed(Path(path).read_bytes()))
    archive.name = path
    return Parameters.from_tar(archive)


def fetch() -> None:
    common.download(URL_TRAIN, "wmt14", MD5_TRAIN)
    common.download(URL_MODEL, "wmt14", MD5_MODEL)
