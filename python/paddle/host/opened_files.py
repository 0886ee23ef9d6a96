"""The files that a config or a provider opens as it starts, such as a vocabulary.

A model's answers may depend on them, and a checkpoint holds only their checksums.
"""

import hashlib
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import accumulate, takewhile
from traceback import walk_stack
from typing import Any

from paddle.python2 import project

# The smallest files are checksummed first. Those beyond these limits are assumed to be samples.
MAX_FILES = 100
MAX_BYTES = 256 << 20

SYSTEM_FOLDERS = ("/dev/", "/etc/", "/proc/", "/sys/")


def is_readable(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)


def checksum_of(path: str) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def users_files_calling() -> set[str]:
    """The user's files on the stack, up to the innermost import.

    It stops there so that a file which a library reads as it loads does not count as the user's.
    """
    codes = (frame.f_code for frame, _ in walk_stack(sys._getframe()))
    callers = takewhile(lambda code: code.co_name != "_find_and_load", codes)
    return {code.co_filename for code in callers} & {file.path for file in project.files()}


class OpenedFiles:
    """Records opened files with an audit hook. Paths are absolute.

    Attributes:
        openers: for each file, the user's Python files that were running as it was opened.
        written: those that were opened for writing.
    """

    def __init__(self) -> None:
        self.openers: dict[str, set[str]] = defaultdict(set)
        self.written: set[str] = set()
        self.is_watching = False
        sys.addaudithook(self.note)

    @contextmanager
    def watch(self) -> Iterator[None]:
        self.is_watching = True
        try:
            yield
        finally:
            self.is_watching = False

    def note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" or not self.is_watching or isinstance(arguments[0], int):
            return
        name, _, flags = arguments
        path = os.path.abspath(os.fsdecode(name))
        if path.startswith(SYSTEM_FOLDERS) or path.endswith(".pyc"):
            return
        if callers := users_files_calling():
            self.openers[path] |= callers
            if flags & os.O_ACCMODE != os.O_RDONLY:
                self.written.add(path)

    def checksums(self) -> dict[str, str]:
        """SHA-256 by path. Written files count, since a later job may read such a vocabulary."""
        code = project.current().scanner.entries
        paths = [p for p in self.openers if is_readable(p) and os.path.realpath(p) not in code]
        smallest = sorted((os.path.getsize(path), path) for path in paths)[:MAX_FILES]
        totals = accumulate(size for size, _ in smallest)
        return {
            path: checksum_of(path)
            for (_, path), total in zip(smallest, totals, strict=True)
            if total <= MAX_BYTES
        }

    def read(self) -> set[str]:
        return set(filter(is_readable, self.openers.keys() - self.written))

    def read_by(self, module: str) -> set[str]:
        """The files read by that module of the user's, or by one that it imports."""
        roots = [file.path for file in project.files() if file.module == module]
        modules = project.current().scanner.imported_by(roots)

        def is_its(openers: Iterable[str]) -> bool:
            return any(os.path.realpath(opener) in modules for opener in openers)

        return {path for path in self.read() if is_its(self.openers[path])}
