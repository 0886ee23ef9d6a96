"""The provider of a checkpoint that was converted from v2. Checkpoints hold this module's name.

Each line of a file is a sample: a JSON object by data layer, or a list in the order of the inputs.
"""

import json
from collections.abc import Iterator
from typing import Any

from paddle.errors import UserError
from paddle.trainer.PyDataProvider2 import InputType, provider


def set_types(settings: Any, types: dict[str, tuple[int, int, int]], **others: Any) -> None:
    settings.input_types = {name: InputType(*fields) for name, fields in types.items()}


@provider(init_hook=set_types)
def process(settings: Any, path: str) -> Iterator[dict[str, Any]]:
    names = list(settings.input_types)
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        for number, line in enumerate(file, 1):
            if line.isspace():
                continue
            try:
                sample = json.loads(line)
            except (RecursionError, ValueError):
                sample = None
            if isinstance(sample, list):
                sample = dict(zip(names, sample, strict=False))
            if not isinstance(sample, dict):
                raise UserError(
                    f"{path}, line {number}: expected a JSON object or list that holds {names}"
                )
            yield sample
