"""Hands data frames to the trainer, as Arrow files in memory whose descriptors it inherits."""

import fcntl
import json
import numbers
import os
import re
from collections.abc import Mapping
from typing import Any

from paddle.arrow.library import pyarrow
from paddle.errors import UserError

Frame = Any

# JSON with the descriptor of each frame, by a name that stands where a file's would.
VARIABLE = "PADDLE_FRAMES"
FRAME_NAME = re.compile(r"<(\w+ )?frame>")
LOWEST_DESCRIPTOR = 10  # The trainer gives its children others below that.


def path_of_frame(name: str) -> str | None:
    """In the trainer's child. None if the name is that of a file."""
    if not FRAME_NAME.fullmatch(name):
        return None
    descriptor = json.loads(os.environ.get(VARIABLE, "{}")).get(name)
    if descriptor is None:
        raise UserError("the model was trained on a frame, which is not saved; give it --input")
    return f"/proc/self/fd/{descriptor}"


def library_of(frame: Frame) -> str | None:
    """The package of its class, which may be derived from that package's."""
    packages = {each.__module__.partition(".")[0] for each in type(frame).__mro__}
    return next((name for name in ("pandas", "polars", "pyarrow") if name in packages), None)


def pandas_column(series: Any) -> Any:
    """Values that Arrow has no type for, or of mixed types, become text as in `to_csv`."""
    pa = pyarrow()
    try:
        values = pa.array(series, from_pandas=True)
        if not isinstance(getattr(values.type, "value_type", values.type), pa.BaseExtensionType):
            return values
    except (pa.ArrowException, TypeError, OverflowError):
        pass
    texts = [None if absent else str(v) for v, absent in zip(series, series.isna(), strict=True)]
    return pa.array(texts, pa.string())


def as_table(frame: Frame) -> Any:
    pa, library, kind = pyarrow(), library_of(frame), type(frame).__name__
    if library == "pandas" and hasattr(frame, "columns"):
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        columns = [*frame.items(), *((name, frame.index.get_level_values(name)) for name in levels)]
        return pa.table([pandas_column(c) for _, c in columns], [str(name) for name, _ in columns])
    if library == "polars" and kind == "DataFrame":
        return frame.to_arrow()
    if isinstance(frame, list) and all(isinstance(row, Mapping) for row in frame):
        frame = {
            name: [row.get(name) for row in frame] for name in {n: 0 for r in frame for n in r}
        }
    for name, cells in frame.items() if isinstance(frame, dict) else ():
        if cells is None or isinstance(cells, str | bytes | numbers.Number):
            raise UserError(
                f"the dict has a single value for {name!r}, and not a column. If it is one row, "
                "put it in a list"
            )
    if kind != "Series" and (isinstance(frame, dict) or hasattr(frame, "__arrow_c_stream__")):
        try:
            return pa.table(frame)
        except (pa.ArrowException, TypeError, OverflowError) as error:
            raise UserError(f"the {kind} is not a table: {error}") from None
    raise UserError(
        "expected a file's name, a pandas or Polars DataFrame, an Arrow table, a dict of columns "
        f"or a list of dicts, but got a {kind}" + ("; collect() it" if kind == "LazyFrame" else "")
    )


def memory_file(name: str) -> int:
    created = os.memfd_create(name)
    try:
        return fcntl.fcntl(created, fcntl.F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR)
    finally:
        os.close(created)


def write_frame(frame: Frame, descriptor: int) -> None:
    pa, table = pyarrow(), as_table(frame)
    with (
        pa.OSFile(f"/proc/self/fd/{descriptor}", "wb") as file,
        pa.ipc.new_stream(file, table.schema) as writer,
    ):
        writer.write_table(table)
