"""Scans a project's files and detects their dialects, before any of them runs."""

import ast
import os
import warnings
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from paddle.python2 import dialect, imports
from paddle.python2.name_hints import NameHints, bound_names, imported_names
from paddle.python2.parsing import parse_python2


@dataclass
class ScannedFile:
    source: bytes
    tree: ast.Module
    syntax: int | None  # The dialect that its syntax shows.
    detected: int | None = None  # That, or else the one that its names imply.
    references: list[imports.Reference] = field(default_factory=list)

    @cached_property
    def imports_v2(self) -> bool:
        names = (name for node in ast.walk(self.tree) for name in imported_names(node))
        return any(name.split(".")[:2] == ["paddle", "v2"] for name in names)


def read_syntax(source: bytes, path: str, is_config: bool) -> ScannedFile:
    """Parses a file. One that is invalid in both dialects has none, and fails when it is run."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source, path)
        except (SyntaxError, ValueError):
            try:
                return ScannedFile(source, parse_python2(source, path), 2)
            except (SyntaxError, ValueError, LookupError):
                return ScannedFile(source, ast.Module([], []), None)
    futures = dialect.futures_of(tree)
    if dialect.has_new_syntax(tree, source, futures | ({"print_function"} if is_config else set())):
        return ScannedFile(source, tree, 3)
    return ScannedFile(source, tree, 2 if dialect.has_old_statement(tree, futures) else None)


class ProjectScanner:
    """Scans files and, recursively, the user's files that they import or name as providers."""

    def __init__(self) -> None:
        self.entries: dict[str, ScannedFile] = {}  # By real path.

    def add(self, path: str, source: bytes, is_config: bool = False) -> ScannedFile:
        key = os.path.realpath(path)
        if key in self.entries and self.entries[key].source == source:
            return self.entries[key]
        self.entries[key] = entry = read_syntax(source, path, is_config)
        self.scan_references(path, entry)
        imported = [self.entry_of(item) for item in entry.references if not item.is_provider]
        nearby = {name for other in imported if other for name in bound_names(other.tree)}
        defined = self.starred_names(entry, set())
        hints = NameHints(entry.tree, defined, nearby, imports.package_folder(path))
        entry.detected = entry.syntax or hints.dialect()
        return entry

    def scan_references(self, path: str, entry: ScannedFile) -> None:
        references = imports.references(entry.tree, path)
        entry.references = [item for item in references if os.path.isfile(item.path)]
        for reference in entry.references:
            if self.entry_of(reference) is None and os.access(reference.path, os.R_OK):
                self.add(reference.path, Path(reference.path).read_bytes(), reference.is_config)

    def rescan_references(self) -> None:
        """Resolves all imports again, after `sys.path` has changed."""
        for path, entry in list(self.entries.items()):
            self.scan_references(path, entry)

    def entry_of(self, reference: imports.Reference) -> ScannedFile | None:
        return self.entries.get(os.path.realpath(reference.path))

    def starred_names(self, entry: ScannedFile, seen: set[str]) -> set[str]:
        names = set()
        for reference in entry.references:
            source = self.entry_of(reference)
            if source and reference.is_starred and reference.path not in seen:
                seen.add(reference.path)
                names |= bound_names(source.tree) | self.starred_names(source, seen)
        return names

    def is_used_by_provider(self, paths: list[str]) -> bool:
        """Whether one of these is a provider, or a module that one imports."""
        references = [item for entry in self.entries.values() for item in entry.references]
        reached = self.imported_by([item.path for item in references if item.is_provider])
        return any(os.path.realpath(path) in reached for path in paths)

    def imported_by(self, paths: list[str]) -> dict[str, ScannedFile]:
        """These files and all that they import. A provider is named, and not imported."""
        found: dict[str, ScannedFile] = {}
        pending = list(paths)
        while pending:
            key = os.path.realpath(pending.pop())
            if key not in found and key in self.entries:
                found[key] = self.entries[key]
                pending += [item.path for item in found[key].references if not item.is_provider]
        return found
