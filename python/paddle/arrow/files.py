"""Streams chosen columns of one Parquet or Arrow file, as record batches."""

import importlib
from collections.abc import Iterator
from typing import Any

from paddle.arrow.library import pyarrow

Batch = Any

MAX_ROWS = 8192
TARGET_BYTES = 2 << 20


def rows_per_batch(rows: int, size: int) -> int:
    """How many rows to take at a time, if `rows` of them have `size` bytes."""
    return max(1, min(MAX_ROWS, rows * TARGET_BYTES // max(size, 1)))


class ParquetFile:
    def __init__(self, source: Any) -> None:
        # With a buffer, a row group is read page by page, however large it is.
        self.file = importlib.import_module("pyarrow.parquet").ParquetFile(
            source, buffer_size=64 << 10, pre_buffer=False, page_checksum_verification=True
        )
        self.schema = self.file.schema_arrow

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        names = self.schema.names
        chosen = [names[position] for position in positions]
        is_by_name = len({*names}) == len(names)
        for number in range(self.file.num_row_groups):
            group = self.file.metadata.row_group(number)
            # A dictionary or run-length encoding may take far less room than the values.
            size = max(group.total_byte_size, 2 * group.num_rows * group.num_columns)
            for batch in self.file.iter_batches(
                rows_per_batch(group.num_rows, size),
                row_groups=[number],
                columns=chosen if is_by_name else None,
                use_threads=False,
            ):
                yield batch.select(chosen if is_by_name else positions)


class ArrowFile:
    """Arrow's IPC format, as a file (Feather) or a stream."""

    def __init__(self, source: Any, is_stream: bool) -> None:
        self.source = source
        self.is_stream = is_stream
        self.schema = self.open(None).schema

    def open(self, positions: list[int] | None) -> Any:
        ipc = pyarrow().ipc
        self.source.seek(0)
        options = ipc.IpcReadOptions(use_threads=False, included_fields=positions)
        return (ipc.open_stream if self.is_stream else ipc.open_file)(self.source, options=options)

    def batches(self, positions: list[int]) -> Iterator[Batch]:
        reader = self.open(positions)
        stored = reader
        if not self.is_stream:
            stored = map(reader.get_batch, range(reader.num_record_batches))
        for batch in stored:
            batch.validate(full=True)  # Arrow trusts the offsets in a file.
            rows = rows_per_batch(batch.num_rows, batch.get_total_buffer_size())
            for first in range(0, batch.num_rows, rows):
                yield batch.slice(first, rows)


def open_file(path: bytes) -> ParquetFile | ArrowFile:
    """`batches` of the result takes positions in ascending order."""
    pa = pyarrow()
    source = pa.OSFile(path)
    magic = source.read(6)
    if magic.startswith(b"PAR"):
        return ParquetFile(source)
    if magic != b"ARROW1" and not magic.startswith(b"\xff" * 4):
        raise ValueError("it is neither Parquet nor Arrow")
    return ArrowFile(pa.memory_map(path), is_stream=magic != b"ARROW1")
