"""Zalando Research's Fashion-MNIST, where Debian's dataset-fashion-mnist package puts it."""

import functools
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from paddle.trainer.PyDataProvider2 import CacheType, dense_vector, integer_value, provider

FOLDER = Path("/usr/share/datasets/fashion-mnist")
CLASSES = Path(__file__).with_name("classes.txt").read_text().splitlines()


def read_idx(name: str, header_bytes: int) -> np.ndarray:
    return np.frombuffer(
        gzip.decompress((FOLDER / name).read_bytes()), np.uint8, offset=header_bytes
    )


@functools.cache
def read_pictures(part: str) -> np.ndarray:
    return read_idx(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, 784)


@provider(
    input_types={"pixels": dense_vector(784), "label": integer_value(10)},
    cache=CacheType.CACHE_PASS_IN_MEM,
)
def images(settings: Any, entry: str) -> Iterator[dict[str, Any]]:
    """The entry is "train" or "t10k", or for only its first five pictures "t10k:5"."""
    part, _, count = entry.partition(":")
    pictures = read_pictures(part)[: int(count) if count else None]
    mean = read_pictures("train").mean(axis=0, dtype=np.float32)
    labels = read_idx(f"{part}-labels-idx1-ubyte.gz", 8)
    for picture, label in zip(pictures, labels, strict=False):
        pixels = (picture - mean) / np.float32(128)
        yield {"pixels": pixels, "label": label, "truth": CLASSES[label]}
