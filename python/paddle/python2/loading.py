"""Runs a user's file in its own dialect, with an import hook that does the same for modules."""

import contextlib
import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from paddle.python2 import imports, project
from paddle.python2.runtimes import Scope, runtime_of


def run(
    source: bytes,
    path: str,
    globals: Scope,
    locals: Scope | None = None,
    *,
    module: str | None = None,
    is_config: bool = False,
) -> None:
    """Runs a file. As in v1, a config has `print` as a function without a `__future__` import."""
    file = project.current().register(path, module, source, is_config)
    if file.dialect == 3:
        exec(compile(source, path, "exec", dont_inherit=True), globals, locals)
    else:
        futures = {"print_function"} if is_config else set()
        runtime_of(file.dialect).run(source, path, globals, locals, futures)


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


def use_surrogateescape() -> None:
    """Makes the standard streams write Python 2's text as the bytes that it stands for."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
