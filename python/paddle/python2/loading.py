"""Runs a user's file in its own dialect, and has `import` do the same with the user's modules."""

import ast
import contextlib
import functools
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from paddle.python2 import dialect, division
from paddle.python2.names import NAMES
from paddle.python2.rewrite import rewrite
from paddle.python2.strings import as_bytes

Scope = dict[str, Any]

OUR_PACKAGES = ("paddle", "py_paddle")
# Asked for before the hook is in place, since the answer takes an import.
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


def parse_python2(source: bytes, path: str) -> ast.Module:
    from paddle.python2 import syntax  # fissix is slow to start, and most files do without.

    return syntax.parse_python2(source, path)


def parse(source: bytes, path: str, choice: int | None, given: set[str]) -> ast.Module | None:
    """The file as Python 2, or None if it is Python 3. `given` are `__future__` features."""
    if choice == 3:
        return None
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        try:
            return parse_python2(source, path)
        except SyntaxError as other:
            if other.lineno != error.lineno:
                error.msg += f" (read as Python 2, it fails at line {other.lineno})"
            raise error from None

    futures = given | dialect.futures_of(tree)
    if choice is None and dialect.shows_python3(tree, source, futures):
        return None
    if choice is None:
        division.files_to_warn.add(path)
    if dialect.is_misread(tree, dialect.futures_of(tree)):
        with contextlib.suppress(SyntaxError):  # A config may call print as a function.
            return parse_python2(source, path)
    return tree


def compile_python2(source: bytes, path: str, choice: int | None, given: set[str]) -> Any:
    with warnings.catch_warnings(action="ignore"):  # Of "\d" and `is 0`, which Python 2 allowed.
        if tree := parse(source, path, choice, given):
            tree = rewrite(tree, given | dialect.futures_of(tree))
            return compile(tree, path, "exec", dont_inherit=True)
    return None


def run(
    source: bytes,
    path: str,
    globals: Scope,
    locals: Scope | None = None,
    *,
    choice: int | None = None,
    is_config: bool = False,
) -> None:
    """In v1 a config had `print` as a function, without asking for it."""
    given = {"print_function"} if is_config else set()
    if code := compile_python2(source, path, choice or dialect.forced(), given):
        globals["__builtins__"] = BUILTINS
    exec(code or compile(source, path, "exec", dont_inherit=True), globals, locals)


def execute(code: Any, globals: Any = None, locals: Any = None, path: str = "<string>") -> None:
    """Python 2's `exec`, with the scope of the user's frame by default."""
    if globals is None:
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") == __name__:
            frame = frame.f_back
        globals, locals = frame.f_globals, frame.f_locals
    if isinstance(code, CodeType):
        exec(code, globals, locals)
    else:
        source = code.read() if hasattr(code, "read") else code
        run(bytes(as_bytes(source)), path, globals, locals, choice=2)


def execute_file(path: str, globals: Any = None, locals: Any = None) -> None:
    execute(Path(path).read_bytes(), globals, locals, path)


BUILTINS = {**NAMES, "exec": execute, "execfile": execute_file}


def is_python2(function: object) -> bool:
    return getattr(function, "__builtins__", None) is BUILTINS


@functools.cache
def holds_installed_packages(folder: Path) -> bool:
    if {"site-packages", "dist-packages"} & {*folder.parts}:
        return True
    if folder.is_relative_to(STANDARD_LIBRARY):
        return True
    return folder != Path.cwd() and any(folder.glob("*.dist-info"))  # From `pip --target`.


class Loader(SourceFileLoader):
    """Neither reads nor writes bytecode."""

    def exec_module(self, module: ModuleType) -> None:
        run(self.get_data(self.path), self.path, vars(module))


class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(name, path, target)
        if spec and spec.origin and type(spec.loader) is SourceFileLoader:
            folders = Path(os.path.abspath(spec.origin)).parents
            depth = name.count(".") + (spec.submodule_search_locations is not None)
            root = folders[min(depth, len(folders) - 1)]
            if name.partition(".")[0] not in OUR_PACKAGES and not holds_installed_packages(root):
                spec.loader = Loader(name, spec.origin)
        return spec

    @staticmethod
    def find_distributions(*arguments: Any, **keywords: Any) -> Any:
        return ()  # PathFinder itself, which comes next, lists them.


@contextlib.contextmanager
def import_hook() -> Iterator[None]:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), Finder)
    try:
        yield
    finally:
        sys.meta_path.remove(Finder)


def let_bytes_through() -> None:
    """Makes the standard streams write Python 2's text as the bytes that it stands for."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
