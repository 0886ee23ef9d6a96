"""The files that a config depends on, which no output may replace."""

import contextlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from paddle.config.state import Message


@contextlib.contextmanager
def files_opened() -> Iterator[list[str]]:
    """Collects the files that Python opens in the block: a config, and what it reads."""
    opened: list[str] = []
    is_open = True

    def record(event: str, arguments: tuple[Any, ...]) -> None:
        if is_open and event == "open" and not isinstance(arguments[0], int):
            opened.append(os.fsdecode(arguments[0]))

    sys.addaudithook(record)  # There is no way to remove it.
    try:
        yield opened
    finally:
        is_open = False


def files_named_by(config: Message) -> Iterator[str]:
    """A config's list files, their entries, and the dictionaries of its printers."""
    for source in (config.data_config, config.test_data_config):
        yield from source.file_entries
        if os.path.isfile(source.files):
            yield source.files
            yield from map(
                str.strip, Path(source.files).read_text("utf-8-sig", "surrogateescape").splitlines()
            )
    yield from (evaluator.dict_file for evaluator in config.model_config.evaluators)
