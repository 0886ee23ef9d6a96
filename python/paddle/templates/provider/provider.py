"""Turns each file that the config lists into samples."""

import csv
from collections.abc import Iterator
from typing import Any

from paddle.trainer.PyDataProvider2 import dense_vector, integer_value, provider

ARMS = ["red", "green", "blue"]


@provider(input_types={"point": dense_vector(2), "arm": integer_value(len(ARMS))})
def points(settings: Any, file_name: str) -> Iterator[dict[str, Any]]:
    with open(file_name, newline="", encoding="utf-8-sig") as file:
        for row in csv.DictReader(file):
            yield {"point": [float(row["x"]), float(row["y"])], "arm": ARMS.index(row["arm"])}
