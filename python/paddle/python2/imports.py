"""Finds the user's files that a file refers to, without running any of them."""

import ast
import functools
import os
import sys
import sysconfig
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from typing import NamedTuple

OUR_PACKAGES = ("paddle", "py_paddle")
# Asked for before the hook is in place, since the answer takes an import.
STANDARD_LIBRARY = sysconfig.get_path("stdlib")


class Reference(NamedTuple):
    path: str
    is_provider: bool = False  # Named by a config, and imported only once that has run.
    is_config: bool = False  # Run by a config's `Import`.
    is_starred: bool = False


@functools.cache
def holds_installed_packages(folder: Path) -> bool:
    if {"site-packages", "dist-packages"} & {*folder.parts}:
        return True
    if folder.is_relative_to(STANDARD_LIBRARY):
        return True
    return folder != Path.cwd() and any(folder.glob("*.dist-info"))  # From `pip --target`.


def is_users(spec: ModuleSpec) -> bool:
    """Whether the module is the user's own source file, and not an installed one."""
    if not spec.origin or type(spec.loader) is not SourceFileLoader:
        return False
    folders = Path(os.path.abspath(spec.origin)).parents
    depth = spec.name.count(".") + (spec.submodule_search_locations is not None)
    root = folders[min(depth, len(folders) - 1)]
    return spec.name.partition(".")[0] not in OUR_PACKAGES and not holds_installed_packages(root)


def files_along(name: str, folders: list[str] | None) -> list[str]:
    """The user's files that importing the dotted name would run: its packages', and its own."""
    found = []
    for part in name.split("."):
        spec = PathFinder.find_spec(part, folders)
        if spec is None or (spec.origin and not is_users(spec)):
            break
        found += [spec.origin] if spec.origin else []
        folders = list(spec.submodule_search_locations or ())
    return found


def find_user_module(name: str, package_folder: str | None = None) -> list[str]:
    """Like `files_along`. In Python 2 an import also looks in the importer's own package."""
    if name.partition(".")[0] in (*OUR_PACKAGES, *sys.builtin_module_names):
        return []
    return files_along(name, None) or files_along(name, [package_folder] if package_folder else [])


def package_folder(path: str) -> str | None:
    folder = os.path.dirname(os.path.abspath(path))
    return folder if os.path.exists(os.path.join(folder, "__init__.py")) else None


def strings_in(expression: ast.AST, tree: ast.Module) -> Iterator[str]:
    """The string literals that an expression may evaluate to, directly or through a variable."""
    names = {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
    values = [
        node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign) and any(getattr(t, "id", "") in names for t in node.targets)
    ]
    pending = [expression, *values]
    while pending:
        match pending.pop():
            case ast.Constant(str(text)):
                yield text
            case ast.Tuple(parts) | ast.List(parts):
                pending += parts
            case ast.IfExp(_, first, second):
                pending += [first, second]


def from_import_references(node: ast.ImportFrom, path: str) -> Iterator[Reference]:
    for alias in node.names:
        is_starred = alias.name == "*"
        name = ".".join(filter(None, [node.module, None if is_starred else alias.name]))
        if node.level:
            folder = os.path.abspath(os.path.join(path, *[".."] * node.level))
            found = files_along(name, [folder]) if name else []
        else:
            found = find_user_module(name, package_folder(path))
        yield from (Reference(file, is_starred=is_starred) for file in found)


def call_references(node: ast.Call, tree: ast.Module, path: str) -> Iterator[Reference]:
    function = getattr(node.func, "id", None) or getattr(node.func, "attr", None)

    def argument(position: int, keyword: str) -> Iterator[str]:
        named = [item.value for item in node.keywords if item.arg == keyword]
        for expression in node.args[position : position + 1] + named:
            yield from strings_in(expression, tree)

    if function == "define_py_data_sources2":
        for name in argument(2, "module"):
            yield from (Reference(file, is_provider=True) for file in find_user_module(name))
    elif function in ("import_module", "__import__"):
        for name in argument(0, "name"):
            yield from map(Reference, find_user_module(name))
    elif function == "Import":
        for name in argument(0, "config_file"):
            yield Reference(os.path.join(os.path.dirname(path), name), is_config=True)


def references(tree: ast.Module, path: str) -> Iterator[Reference]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from map(Reference, find_user_module(alias.name, package_folder(path)))
        elif isinstance(node, ast.ImportFrom):
            yield from from_import_references(node, path)
        elif isinstance(node, ast.Call):
            yield from call_references(node, tree, path)
