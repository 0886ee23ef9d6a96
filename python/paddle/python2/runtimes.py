"""The runtimes for files that are not Python 3: each is an AST rewriter and its built-ins."""

import ast
import functools
import sys
import warnings
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

from paddle.python2 import dialect, full_emulation, library, names, project
from paddle.python2.parsing import parse
from paddle.python2.rewrite import Rewriter
from paddle.python2.strings import as_bytes
from paddle.python2.undecided import names as undecided
from paddle.python2.undecided.rewrite import UndecidedRewriter

Scope = dict[str, Any]


def scopes_of_caller(globals: Any, locals: Any) -> tuple[Any, Any]:
    """The given globals and locals, or else those of the calling user code."""
    if globals is not None:
        return globals, locals
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__") == __name__:
        frame = frame.f_back
    return frame.f_globals, frame.f_locals if locals is None else locals


@dataclass(frozen=True, eq=False)
class Runtime:
    dialect: int | None
    rewriter: type[Rewriter]
    modules: library.Library
    built_in: Scope
    helpers: Scope

    @functools.cached_property
    def builtins(self) -> Scope:
        running: Scope = {"eval": self.evaluate, "exec": self.execute}
        if self.dialect == 2:
            running["execfile"] = self.execute_file
        return names.builtins_with(self.modules, self.built_in | running, self.helpers)

    def rewritten(self, source: bytes, path: str, futures: set[str]) -> ast.Module:
        tree = parse(source, path, self.dialect == 2)
        futures = futures | dialect.futures_of(tree)
        self.rewriter(tree, futures, self.modules.names, source).visit(tree)
        return ast.fix_missing_locations(tree)

    def run(self, source: bytes, path: str, globals: Scope, locals: Any, futures: set[str]) -> None:
        """`futures` are the features that the file need not ask for."""
        with warnings.catch_warnings(action="ignore"):  # Python 2 allowed "\d" and `is 0`.
            code = compile(self.rewritten(source, path, futures), path, "exec", dont_inherit=True)
        globals["__builtins__"] = self.builtins
        exec(code, globals, locals)

    def execute(self, code: Any, globals: Any = None, locals: Any = None) -> None:
        globals, locals = scopes_of_caller(globals, locals)
        if isinstance(code, CodeType):
            exec(code, globals, locals)
        else:
            source = bytes(as_bytes(code.read() if hasattr(code, "read") else code))
            self.run(source, "<string>", globals, locals, futures_in(globals))

    def execute_file(self, path: str, globals: Any = None, locals: Any = None) -> None:
        self.run(Path(path).read_bytes(), path, *scopes_of_caller(globals, locals), set())

    def evaluate(self, code: Any, globals: Any = None, locals: Any = None) -> Any:
        globals, locals = scopes_of_caller(globals, locals)
        if not isinstance(code, str | bytes):
            return eval(code, globals, locals)
        source = b"value = (%s\n)" % as_bytes(code).strip() if code.strip() else b"value ="
        with warnings.catch_warnings(action="ignore"):
            assignment: Any = self.rewritten(source, "<string>", futures_in(globals)).body[0]
        if globals.get("__builtins__") is not self.builtins:
            globals = {**globals, "__builtins__": self.builtins}
        return eval(compile(ast.Expression(assignment.value), "<string>", "eval"), globals, locals)


def futures_in(scope: Scope) -> set[str]:
    """The `__future__` features of a scope, which code run from a string inherits."""
    return {name for name in ("division", "print_function", "unicode_literals") if name in scope}


PYTHON2 = Runtime(
    2,
    full_emulation.FullRewriter,
    full_emulation.LIBRARY,
    full_emulation.BUILT_IN,
    full_emulation.HELPERS,
)
# Python 2 as it ran when checkpoints had version 1.
VERSION1 = Runtime(2, Rewriter, library.BASIC, names.BUILT_IN, names.HELPERS)
UNDECIDED = Runtime(
    None, UndecidedRewriter, undecided.LIBRARY, undecided.BUILT_IN, undecided.HELPERS
)


def runtime_of(dialect: int | None) -> Runtime:
    if dialect is None:
        return UNDECIDED
    return VERSION1 if project.checkpoint_info.keeps_insertion_order else PYTHON2


def runtime_running(function: object) -> Runtime | None:
    """The runtime that a function was defined under, or None for Python 3."""
    builtins = getattr(function, "__builtins__", None)
    return next((r for r in (PYTHON2, VERSION1, UNDECIDED) if r.builtins is builtins), None)
