"""Runs a user's file in its own dialect, and has `import` do the same with the user's modules."""

import ast
import contextlib
import sys
import warnings
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from paddle.python2 import dialect, division, imports, project
from paddle.python2.names import NAMES
from paddle.python2.rewrite import rewrite
from paddle.python2.strings import as_bytes
from paddle.python2.survey import parse_python2

Scope = dict[str, Any]


def parse(source: bytes, path: str) -> ast.Module:
    """As Python 2."""
    try:
        tree = ast.parse(source, path)
    except SyntaxError as error:
        try:
            return parse_python2(source, path)
        except SyntaxError as other:
            if other.lineno != error.lineno:
                error.msg += f" (read as Python 2, it fails at line {other.lineno})"
            raise error from None
    if dialect.is_misread(tree, dialect.futures_of(tree)):
        with contextlib.suppress(SyntaxError):  # A config may call print as a function.
            return parse_python2(source, path)
    return tree


def run_as(
    chosen: int | None, source: bytes, path: str, scopes: tuple[Scope, Any], given: set[str]
) -> None:
    """`given` are `__future__` features that the file need not ask for."""
    if chosen == 3:
        exec(compile(source, path, "exec", dont_inherit=True), *scopes)
        return
    if chosen is None:
        division.files_to_warn.add(path)
    with warnings.catch_warnings(action="ignore"):  # Of "\d" and `is 0`, which Python 2 allowed.
        tree = parse(source, path)
        tree = rewrite(tree, given | dialect.futures_of(tree))
        code = compile(tree, path, "exec", dont_inherit=True)
    scopes[0]["__builtins__"] = BUILTINS
    exec(code, *scopes)


def run(
    source: bytes,
    path: str,
    globals: Scope,
    locals: Scope | None = None,
    *,
    module: str | None = None,
    is_config: bool = False,
) -> None:
    """In v1 a config had `print` as a function, without asking for it."""
    if is_config and not project.current().is_running_config:
        project.begin_config()
        try:
            return run(source, path, globals, locals, is_config=True)
        finally:
            project.end_config()
    file = project.current().admit(path, module, source, is_config)
    given = {"print_function"} if is_config else set()
    run_as(file.dialect, source, path, (globals, locals), given)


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
        run_as(2, bytes(as_bytes(source)), path, (globals, locals), set())


def execute_file(path: str, globals: Any = None, locals: Any = None) -> None:
    execute(Path(path).read_bytes(), globals, locals, path)


BUILTINS = {**NAMES, "exec": execute, "execfile": execute_file}


def is_python2(function: object) -> bool:
    return getattr(function, "__builtins__", None) is BUILTINS


class Loader(SourceFileLoader):
    """Neither reads nor writes bytecode."""

    def exec_module(self, module: ModuleType) -> None:
        run(self.get_data(self.path), self.path, vars(module), module=self.name)


class Finder(PathFinder):
    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = super().find_spec(name, path, target)
        if spec and spec.origin and imports.is_users(spec):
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
