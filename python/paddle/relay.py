"""Shows a trainer's log and progress bar where `sys.stderr` is no real file, as in a notebook."""

import codecs
import errno
import io
import os
import re
import select
import sys
import termios
import tty
from typing import TextIO

# What the trainer, and its Python child, write to erase the bar.
ERASE_LINE = re.compile(r"(?:\r|\x1b\[G)\x1b\[K")
UNFINISHED_ESCAPE = re.compile(r"(?:\r|\x1b\[G)?(?:\x1b\[?)?\Z")
COLUMNS = 96


class Redrawing:
    """Erases the bar with spaces, since a notebook knows "\\r" and no escape codes."""

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.held = ""  # The start of an escape code.
        self.last_line = ""
        self.shown = ""  # What the stream has of it.

    def write(self, text: str) -> None:
        text = self.held + text
        cut = UNFINISHED_ESCAPE.search(text, max(0, len(text) - 5))
        text, self.held = (text[: cut.start()], cut[0]) if cut else (text, "")
        lines = (self.last_line + text).split("\n")
        *complete, self.last_line = (ERASE_LINE.split(line)[-1] for line in lines)
        if not complete and self.last_line == self.shown:
            return
        drawn = [*complete, self.last_line]
        if self.shown:
            drawn[0] = (
                "\r" + drawn[0].ljust(len(self.shown)) + ("" if drawn[0] or complete else "\r")
            )
        self.stream.write("\n".join(drawn))
        self.shown = self.last_line

    def flush(self) -> None:
        self.stream.flush()


class Relay:
    """The trainer writes to `inlet`, which is a pseudo-terminal if there is to be a bar."""

    def __init__(self) -> None:
        is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        self.decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self.stream: TextIO | Redrawing = sys.stderr
        self.environment = {"PYTHONUNBUFFERED": "1"}
        has_bar = is_notebook or sys.stderr.isatty()
        self.outlet, self.inlet = os.openpty() if has_bar else os.pipe()
        self.readable = select.poll()
        self.readable.register(self.outlet, select.POLLIN)
        if not has_bar:
            return
        tty.setraw(self.inlet)
        termios.tcsetwinsize(self.inlet, (24, COLUMNS))
        self.environment["TERM"] = "ansi"
        self.stream = Redrawing(sys.stdout if is_notebook else sys.stderr)  # stderr would be red.

    @staticmethod
    def is_needed() -> bool:
        return sys.stderr is not sys.__stderr__ and sys.stderr is not None

    def mute(self) -> None:
        """For a stream that has failed. The output must still be read."""
        self.stream = io.StringIO()

    def copy(self, is_running: bool) -> bool:
        """Shows what output there is. False at its end."""
        if not self.readable.poll(200 if is_running else 0):
            return is_running  # A process that a provider left behind may hold the inlet.
        try:
            data = os.read(self.outlet, 1 << 16)
        except OSError as error:
            if error.errno != errno.EIO:  # A pseudo-terminal's end of file.
                raise
            data = b""
        self.stream.write(self.decoder.decode(data, final=not data))
        self.stream.flush()
        return bool(data)
