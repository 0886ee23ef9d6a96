"""A table as the trainer names it: a file, a folder of files, or a frame."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import unquote

from paddle.arrow import cells
from paddle.arrow.files import open_file
from paddle.arrow.frames import path_of_frame
from paddle.arrow.library import pyarrow
from paddle.errors import UserError

ITEM_NAME = re.compile(r"(.+)\[(\d{1,5})\]", re.DOTALL)
UNNAMED_INDEX = re.compile(r"__index_level_\d+__")  # pandas stores its row numbers so.
NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


class Column(NamedTuple):
    stored_name: str
    position: int | None = None  # In the first file. None for a column of the folders' names.
    item: int | None = None  # If it is one item of each list.

    @property
    def name(self) -> str:
        return self.stored_name if self.item is None else f"{self.stored_name}[{self.item}]"


class Part(NamedTuple):
    name: str  # For messages.
    path: bytes
    partition: dict[str, str]


@contextmanager
def reading(subject: str) -> Iterator[None]:
    try:
        yield
    except (pyarrow().ArrowException, OSError, ValueError, OverflowError) as error:
        raise UserError(f"cannot read {subject}: {str(error).strip()}") from None


def partition_of(folders: Iterable[str]) -> dict[str, str]:
    """Hive's convention: all rows below a folder `year=2024` have that value."""
    pairs = [folder.split("=", 1) for folder in folders if "=" in folder]
    return {unquote(key): "" if text == NULL_PARTITION else unquote(text) for key, text in pairs}


def parts_in(name: str, path: str, folders: tuple[str, ...] = ()) -> Iterator[Part]:
    if not os.path.isdir(path):
        yield Part(name, os.fsencode(path), partition_of(folders[:-1]))
        return
    entries = sorted(os.listdir(path))
    if tracker := {"_delta_log", ".hoodie"}.intersection(entries):
        raise ValueError(f"only its {min(tracker)} tells which files are current; export the table")
    for entry in entries:
        if "=" in entry and entry[0] != "." or entry[0] not in "._":
            yield from parts_in(os.path.join(name, entry), f"{path}/{entry}", (*folders, entry))


class Table:
    def __init__(self, name: str, folder: str, wanted: Iterable[str] = ()) -> None:
        """Names in `wanted` such as `vector[3]` add a column for each item up to that one."""
        with reading(name):
            self.parts = [*parts_in(name, path_of_frame(name) or os.path.join(folder, name))]
        if not self.parts:
            raise UserError(f"cannot read {name}: it is a folder without Parquet or Arrow files")
        first = self.parts[0]
        with reading(first.name):
            schema = open_file(first.path).schema
            self.stored_names = names = schema.names
        self.columns = [Column(n, i) for i, n in enumerate(names) if not UNNAMED_INDEX.fullmatch(n)]
        self.columns += [Column(key) for key in first.partition if key not in names]

        lengths: dict[str, int] = {}
        for match in filter(None, map(ITEM_NAME.fullmatch, {*wanted} - {*names})):
            lengths[match[1]] = max(lengths.get(match[1], 0), int(match[2]) + 1)
        for position, field in enumerate(schema):
            if cells.is_list(field.type):
                items = range(lengths.get(field.name, 0))
                self.columns += [Column(field.name, position, item) for item in items]

    def position_in(self, part: Part, names: list[str], column: Column) -> int | None:
        if names == self.stored_names and column.position is not None:
            return column.position
        if column.stored_name in names:
            return names.index(column.stored_name)
        if column.stored_name not in part.partition:
            raise ValueError(f"it lacks the column '{column.stored_name}' of {self.parts[0].name}")
        return None

    def read_part(
        self, part: Part, columns: list[Column]
    ) -> Iterator[tuple[int, list[cells.Array]]]:
        file = open_file(part.path)
        names = file.schema.names
        positions = [self.position_in(part, names, column) for column in columns]
        stored = sorted({position for position in positions if position is not None}) or [0]
        for batch in file.batches(stored):
            arrays = dict(zip(stored, batch.columns, strict=True))
            yield (
                batch.num_rows,
                [
                    pyarrow().repeat(part.partition[column.stored_name], batch.num_rows)
                    if position is None
                    else arrays[position]
                    for column, position in zip(columns, positions, strict=True)
                ],
            )

    def read(self, positions: Iterable[int]) -> Iterator[tuple[int, list[tuple[bytes, bytes]]]]:
        """Yields a number of rows, and for each of the columns their text and its offsets."""
        columns = [self.columns[position] for position in positions]
        preview = 128  # The trainer opens a table several times for its first rows alone.
        for part in self.parts:
            with reading(part.name):
                for rows, arrays in self.read_part(part, columns):
                    cut, preview = min(rows, preview), 0
                    for first, count in ((0, cut), (cut, rows - cut)):
                        if count > 0:
                            pieces = (array.slice(first, count) for array in arrays)
                            yield count, [*map(packed, [part] * len(columns), columns, pieces)]


def packed(part: Part, column: Column, values: cells.Array) -> tuple[bytes, bytes]:
    with reading(f"{part.name}, column '{column.name}'"):
        chosen = values if column.item is None else cells.item_of(values, column.item)
        return cells.packed_text(chosen)
