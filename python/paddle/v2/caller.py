"""Gives text, bytes, dicts and shuffles the form that the calling file's dialect expects."""

import builtins
import random
import sys
from collections.abc import Iterable
from traceback import walk_stack
from typing import Any

from paddle.python2 import PREFIX
from paddle.python2.strings import as_text
from paddle.tracebacks import is_ours


class Caller:
    """The nearest file on the stack that is not ours.

    Make it together with a reader, which may later run on another thread.
    """

    def __init__(self) -> None:
        frames = (frame for frame, _ in walk_stack(sys._getframe()) if not is_ours(frame))
        names = next((frame.f_builtins for frame in frames), vars(builtins))
        self.is_python2 = PREFIX + "Binary" in names and PREFIX + "is_undecided" not in names
        self.binary: type[bytes] = names.get(PREFIX + "Binary", bytes)
        self.open = names["open"]
        self._dict = names.get(PREFIX + "dict", dict)

    def text(self, data: bytes, encoding: str = "utf-8") -> str:
        return str(as_text(data)) if self.is_python2 else data.decode(encoding, "surrogateescape")

    def mapping(self, pairs: Iterable[tuple[Any, Any]]) -> Any:
        return self._dict(pairs)

    def shuffle(self, items: list[Any]) -> None:
        """By the global generator of `random`."""
        if self.is_python2:
            from paddle.python2.randomness import SHARED

            SHARED.shuffle(items)
        else:
            random.shuffle(items)
