"""MNIST's handwritten digits. A sample is (784 float32 from −1 to 1, the digit)."""

import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from paddle.errors import UserError
from paddle.v2.data_files import decompressed, reading
from paddle.v2.dataset import common
from paddle.v2.reader.decorator import Reader

__all__ = ["fetch", "test", "train"]

URL_PREFIX = "http://yann.lecun.com/exdb/mnist/"
TRAIN_IMAGE_URL = URL_PREFIX + "train-images-idx3-ubyte.gz"
TRAIN_IMAGE_MD5 = "f68b3c2dcbeaaa9fbdd348bbdeb94873"
TRAIN_LABEL_URL = URL_PREFIX + "train-labels-idx1-ubyte.gz"
TRAIN_LABEL_MD5 = "d53e105ee54ea40749a09fcbcd1e9432"
TEST_IMAGE_URL = URL_PREFIX + "t10k-images-idx3-ubyte.gz"
TEST_IMAGE_MD5 = "9fb629c4189551a2d022fa330f9573f3"
TEST_LABEL_URL = URL_PREFIX + "t10k-labels-idx1-ubyte.gz"
TEST_LABEL_MD5 = "ec29112dd5afa0611ce80d1b7f02629c"

BLOCK = 256  # The images that are scaled at once.


def read_idx(path: str, axes: int) -> Any:
    """An IDX file of bytes, with a row for each item."""
    with reading(path):
        data = decompressed(Path(path).read_bytes())
        if data[:4] != bytes([0, 0, 8, axes]):
            raise ValueError(f"it is not an idx{axes}-ubyte file")
        count, *sides = np.frombuffer(data, ">u4", axes, offset=4).tolist()
        values = np.frombuffer(data, np.uint8, offset=4 + 4 * axes)
        if len(values) != (size := count * math.prod(sides)):
            raise ValueError(f"its header promises {size} values, and it has {len(values)}")
    return values.reshape(count, math.prod(sides))


def reader_of(image_url: str, label_url: str) -> Reader:
    image_path, label_path = common.cached(image_url, "mnist"), common.cached(label_url, "mnist")

    def samples() -> Iterator[tuple[Any, int]]:
        images, labels = read_idx(image_path, 3), read_idx(label_path, 1)[:, 0].tolist()
        if len(images) != len(labels):
            raise UserError(
                f"{image_path} has {len(images)} images, but {label_path} has {len(labels)} labels"
            )
        for first in range(0, len(images), BLOCK):
            pixels = images[first : first + BLOCK].astype(np.float32) / 255 * 2 - 1
            yield from zip(pixels, labels[first : first + BLOCK], strict=True)

    return samples


def train() -> Reader:
    return reader_of(TRAIN_IMAGE_URL, TRAIN_LABEL_URL)


def test() -> Reader:
    return reader_of(TEST_IMAGE_URL, TEST_LABEL_URL)


def fetch() -> None:
    common.download(TRAIN_IMAGE_URL, "mnist", TRAIN_IMAGE_MD5)
    common.download(TRAIN_LABEL_URL, "mnist", TRAIN_LABEL_MD5)
    common.download(TEST_IMAGE_URL, "mnist", TEST_IMAGE_MD5)
    common.download(TEST_LABEL_URL, "mnist", TEST_LABEL_MD5)
