"""Calls into C++ release the GIL, so a lock serializes those that use the same parameters."""

import os
import threading
import weakref
from collections.abc import Callable
from typing import Any

ALL_LOCKED: "weakref.WeakSet[Locked]" = weakref.WeakSet()


class Locked:
    """An object of `_native`, whose methods are called under a lock.

    With `fork_refusal` it cannot serve a forked child, which gets an error with that text.
    `before_call`, if it is set, finishes work that has been put off.
    """

    def __init__(
        self, native: Any, sharing_with: "Locked | None" = None, fork_refusal: str = ""
    ) -> None:
        self.native = native
        self.lock: threading.RLock = sharing_with.lock if sharing_with else threading.RLock()
        self.before_call: Callable[[], None] | None = None
        self._fork_refusal = fork_refusal
        self._is_usable = True
        ALL_LOCKED.add(self)

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self.native, name)

        def call(*arguments: Any) -> Any:
            if not self._is_usable:
                raise RuntimeError(self._fork_refusal)
            with self.lock:
                if self.before_call:
                    self.before_call()
                return method(*arguments)

        return call


def reset_after_fork() -> None:
    """A fork waits for calls into C++ to end, but a thread that is gone may still hold a lock."""
    fresh_locks: dict[threading.RLock, threading.RLock] = {}
    for each in ALL_LOCKED:
        each.lock = fresh_locks.setdefault(each.lock, threading.RLock())
        if each._fork_refusal:
            each._is_usable = False
            each.native.thisown = False  # Its destructor would end the parent's readers.


os.register_at_fork(after_in_child=reset_after_fork)
