"""Oxford's 102 flowers. By default a sample is (3 × 224 × 224 float32, flat; the class from 0)."""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

from paddle.errors import UserError
from paddle.v2.caller import Caller
from paddle.v2.data_files import reading, tar_members
from paddle.v2.dataset import common
from paddle.v2.image import load_image_bytes, simple_transform
from paddle.v2.reader.decorator import Reader, map_readers, xmap_readers

__all__ = ["fetch", "test", "train", "valid"]

URL_PREFIX = "http://www.robots.ox.ac.uk/~vgg/data/flowers/102/"
DATA_URL = URL_PREFIX + "102flowers.tgz"
DATA_MD5 = "52808999861908f626f3c1f4e79d11fa"
LABEL_URL = URL_PREFIX + "imagelabels.mat"
LABEL_MD5 = "e0620be6f572b9609742df49c70aed4d"
SETID_URL = URL_PREFIX + "setid.mat"
SETID_MD5 = "a5357ecc9cb78c4bef273ce3793fc85c"

MEAN = [103.94, 116.78, 123.68]

Mapper = Callable[[tuple[bytes, int]], Any]


def default_mapper(is_train: bool, sample: tuple[bytes, int]) -> tuple[Any, int]:
    contents, label = sample
    image = simple_transform(load_image_bytes(contents), 256, 224, is_train, mean=MEAN)
    return image.ravel(), label


train_mapper = functools.partial(default_mapper, True)
test_mapper = functools.partial(default_mapper, False)


def read_numbers(path: str, variable: str) -> list[int]:
    try:
        from scipy.io import loadmat, matlab
    except ImportError:
        raise UserError(
            "flowers needs SciPy: pip install scipy, or Debian's python3-scipy"
        ) from None
    with reading(path):
        try:
            variables = loadmat(path)
        except matlab.MatReadError as error:
            raise ValueError(error) from None
        if variable not in variables:
            raise ValueError(f"it has no variable '{variable}'")
        return [int(number) for number in variables[variable].flat]


def reader_of(part: str, mapper: Mapper, buffered_size: int, use_xmap: bool) -> Reader:
    path, label_path, set_path = (
        common.cached(url, "flowers") for url in (DATA_URL, LABEL_URL, SETID_URL)
    )
    classes, numbers = read_numbers(label_path, "labels"), read_numbers(set_path, part)
    if not all(1 <= number <= len(classes) for number in numbers):
        raise UserError(f"{set_path} lists images beyond the {len(classes)} of {label_path}")
    labels = {f"jpg/image_{number:05}.jpg": classes[number - 1] - 1 for number in numbers}
    binary = Caller().binary

    def files() -> Iterator[tuple[bytes, int]]:
        for name, contents in tar_members(path, labels.__contains__, f"the images of {part}"):
            yield binary(contents), labels[name]

    if use_xmap:
        return xmap_readers(mapper, files, len(os.sched_getaffinity(0)), buffered_size)
    return map_readers(mapper, files)


def train(
    mapper: Mapper = train_mapper, buffered_size: int = 1024, use_xmap: bool = True
) -> Reader:
    """The official test set, which is the largest. `mapper` gets (a file's bytes, the class)."""
    return reader_of("tstid", mapper, buffered_size, use_xmap)


def test(mapper: Mapper = test_mapper, buffered_size: int = 1024, use_xmap: bool = True) -> Reader:
    """The official training set."""
    return reader_of("trnid", mapper, buffered_size, use_xmap)


def valid(mapper: Mapper = test_mapper, buffered_size: int = 1024, use_xmap: bool = True) -> Reader:
    return reader_of("valid", mapper, buffered_size, use_xmap)


def fetch() -> None:
    common.download(DATA_URL, "flowers", DATA_MD5)
    common.download(LABEL_URL, "flowers", LABEL_MD5)
    common.download(SETID_URL, "flowers", SETID_MD5)
