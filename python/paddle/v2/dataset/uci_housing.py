"""Boston's house prices. A sample is (13 scaled features, an array of the price)."""

from pathlib import Path
from typing import Any

import numpy as np

from paddle.v2.data_files import lines_of, reading
from paddle.v2.dataset import common
from paddle.v2.parameters import Parameters
from paddle.v2.reader.decorator import Reader

__all__ = ["fetch", "model", "test", "train"]

URL = "https://archive.ics.uci.edu/ml/machine-learning-databases/housing/housing.data"
MD5 = "d4accdce7a25600298819f8e28e8d593"
URL_MODEL = "https://github.com/PaddlePaddle/book/raw/develop/01.fit_a_line/fit_a_line.tar"
MD5_MODEL = "52fc3da8ef3937822fcdd87ee05c0c9b"

feature_names = "CRIM ZN INDUS CHAS NOX RM AGE DIS RAD TAX PTRATIO B LSTAT".split()
COLUMNS = len(feature_names) + 1


def read_rows() -> Any:
    """Each feature is (x − mean) / (max − min), over all rows."""
    path = common.cached(URL, "uci_housing")
    numbers: list[float] = []
    for number, line in enumerate(lines_of(Path(path).read_bytes()), 1):
        with reading(f"line {number} of {path}"):
            numbers += map(float, line.decode().split())
    with reading(path):
        if not numbers or len(numbers) % COLUMNS:
            raise ValueError(f"its {len(numbers)} numbers do not make rows of {COLUMNS}")
    rows = np.reshape(numbers, (-1, COLUMNS))
    features = rows[:, :-1]
    spread = np.ptp(features, axis=0)
    features[:] = (features - features.mean(axis=0)) / np.where(spread, spread, 1)
    return rows


def reader_of(is_test: bool) -> Reader:
    rows = read_rows()
    cut = len(rows) * 4 // 5
    part = rows[cut:] if is_test else rows[:cut]
    return lambda: ((row[:-1], row[-1:]) for row in part.copy())


def train() -> Reader:
    """The first 80% of the rows."""
    return reader_of(is_test=False)


def test() -> Reader:
    return reader_of(is_test=True)


def model() -> Parameters:
    """The book's trained linear regression."""
    with open(common.cached(URL_MODEL, "fit_a_line.tar", "uci_housing"), "rb") as file:
        return Parameters.from_tar(file)


def fetch() -> None:
    common.download(URL, "uci_housing", MD5)
    common.download(URL_MODEL, "fit_a_line.tar", MD5_MODEL)
