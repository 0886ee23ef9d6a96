"""Keeps the user's prints from garbling the progress bar, and failed writes from ending the run."""

import os
import sys
from typing import Any

# Without "\r", which would make the stream flush before the rest of the line is there.
ERASE_LINE = "\033[G\033[K"


def erase_before_each_line(stream: Any) -> None:
    """Changes the stream itself, since logging's handlers already hold it."""
    write, is_at_start = stream.write, True

    def erase_and_write(text: str) -> Any:
        nonlocal is_at_start
        if text:
            write(ERASE_LINE if is_at_start else "")
            is_at_start = text[-1:] == "\n"
        return write(text)

    stream.write = erase_and_write


def ignore_write_errors(stream: Any) -> None:
    """Drops output once the terminal, or the pipe's reader, has gone."""
    file = getattr(stream.buffer, "raw", stream.buffer)
    write = file.write

    def write_or_drop(data: bytes) -> Any:
        try:
            return write(data)
        except OSError:
            return len(data)

    file.write = write_or_drop


def wrap_standard_streams() -> None:
    """Patches stdout and stderr. The trainer redraws its bar below what they print."""
    for stream in (sys.stdout, sys.stderr):
        ignore_write_errors(stream)
        if "PADDLE_SHOWS_BAR" in os.environ and stream.isatty():
            erase_before_each_line(stream)
