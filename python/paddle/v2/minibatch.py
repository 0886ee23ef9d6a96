"""Groups a reader's samples into batches."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from paddle.v2.reader.decorator import Reader, require_count, require_readers

__all__ = ["batch"]


def batch(reader: Reader, batch_size: int, drop_last: bool = False) -> Reader:
    """A reader of lists of `batch_size` samples. The last may be shorter, unless `drop_last`."""
    require_readers("batch", reader)
    size = require_count(batch_size, "batch_size")

    def batches() -> Iterator[list[Any]]:
        samples = iter(reader())
        while len(taken := list(islice(samples, size))) == size:
            yield taken
        if taken and not drop_last:
            yield taken

    return batches
