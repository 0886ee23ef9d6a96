"""CIFAR-10 and CIFAR-100. A sample is (3 × 32 × 32 float32 from 0 to 1, flat; the class)."""

import io
import posixpath
from collections.abc import Iterator
from typing import Any

import numpy as np

from paddle.python2.strings import as_text
from paddle.v2.data_files import load_pickle, reading, tar_members
from paddle.v2.dataset import common
from paddle.v2.reader.decorator import Reader

__all__ = ["fetch", "test10", "test100", "train10", "train100"]

URL_PREFIX = "https://www.cs.toronto.edu/~kriz/"
CIFAR10_URL = URL_PREFIX + "cifar-10-python.tar.gz"
CIFAR10_MD5 = "c58f30108f718f92721af3b95e74349a"
CIFAR100_URL = URL_PREFIX + "cifar-100-python.tar.gz"
CIFAR100_MD5 = "eb9058c3a382ffc7106e4002c42a8d85"


def read_batch(contents: bytes) -> tuple[Any, list[int]]:
    loaded = load_pickle(io.BytesIO(contents))
    fields = {as_text(k): v for k, v in loaded.items()} if isinstance(loaded, dict) else {}
    labels = fields.get("labels", fields.get("fine_labels"))
    if labels is None or "data" not in fields:
        raise ValueError("it is not a dict with 'data', and 'labels' or 'fine_labels'")
    if len(images := np.asarray(fields["data"])) != len(labels):
        raise ValueError(f"it has {len(images)} images, but {len(labels)} labels")
    return images, list(map(int, labels))


def reader_of(url: str, part: str) -> Reader:
    path = common.cached(url, "cifar")

    def samples() -> Iterator[tuple[Any, int]]:
        members = tar_members(path, lambda name: part in posixpath.basename(name), f"a {part} file")
        for name, contents in members:
            with reading(f"{name} in {path}"):
                images, labels = read_batch(contents)
            for image, label in zip(images, labels, strict=True):
                yield image.astype(np.float32) / 255, label

    return samples


def train10() -> Reader:
    return reader_of(CIFAR10_URL, "data_batch")


def test10() -> Reader:
    return reader_of(CIFAR10_URL, "test_batch")


def train100() -> Reader:
    return reader_of(CIFAR100_URL, "train")


def test100() -> Reader:
    return reader_of(CIFAR100_URL, "test")


def fetch() -> None:
    common.download(CIFAR10_URL, "cifar", CIFAR10_MD5)
    common.download(CIFAR100_URL, "cifar", CIFAR100_MD5)
