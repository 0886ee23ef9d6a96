"""Readers: functions without arguments that return a fresh iterator of samples."""

from paddle.v2.reader import creator, decorator
from paddle.v2.reader.decorator import (
    ComposeNotAligned,
    buffered,
    chain,
    compose,
    firstn,
    map_readers,
    pipe_reader,
    shuffle,
    xmap_readers,
)

__all__ = [
    "ComposeNotAligned",
    "buffered",
    "chain",
    "compose",
    "creator",
    "decorator",
    "firstn",
    "map_readers",
    "pipe_reader",
    "shuffle",
    "xmap_readers",
]
