"""Calls into C++ release the GIL, so those that work on the same parameters take turns."""

import threading
from collections.abc import Callable
from typing import Any


class Locked:
    """An object of `_native`, whose methods are called under a lock."""

    def __init__(self, native: Any, sharing_with: "Locked | None" = None) -> None:
        self.native = native
        self.lock: threading.RLock = sharing_with.lock if sharing_with else threading.RLock()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self.native, name)

        def call(*arguments: Any) -> Any:
            with self.lock:
                return method(*arguments)

        return call
