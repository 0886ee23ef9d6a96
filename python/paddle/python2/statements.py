"""What the statements that Python 3 dropped are turned into."""

import sys
from typing import Any

from paddle.python2.methods import write
from paddle.python2.strings import as_text

open_lines: set[int] = set()  # The ids of the files on which a `print x,` owes a space.


def print_items(file: Any, *items: Any, ends_line: bool = True) -> None:
    file = sys.stdout if file is None else file
    for item in items:
        text = str(as_text(item))
        write(file, " " + text if id(file) in open_lines else text)
        (open_lines.discard if text.endswith(("\n", "\t")) else open_lines.add)(id(file))
    if ends_line:
        write(file, "\n")
        open_lines.discard(id(file))


def exception(kind: Any, value: Any, traceback: Any = None) -> Any:
    """Of `raise kind, value, traceback`."""
    if value is None:
        value = kind() if isinstance(kind, type) else kind
    elif not isinstance(value, kind):
        value = kind(*value) if isinstance(value, tuple) else kind(value)
    return value.with_traceback(traceback)
