"""What the files of a project show, found by reading them before any of them runs."""

import ast
import os
import warnings
from dataclasses import dataclass, field
from pathlib import Path

from paddle.python2 import dialect, imports
from paddle.python2.parsing import parse_python2
from paddle.python2.signs import Signs, bound_names


@dataclass
class Entry:
    source: bytes
    tree: ast.Module
    syntax: int | None  # The dialect that its syntax shows.
    shows: int | None = None  # That, or else the one that its names show.
    references: list[imports.Reference] = field(default_factory=list)


def read_syntax(source: bytes, path: str, is_config: bool) -> Entry:
    """A file that is valid in neither dialect shows nothing. It fails when it is run."""
    with warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(source, path)
        except (SyntaxError, ValueError):
            try:
                return Entry(source, parse_python2(source, path), 2)
            except (SyntaxError, ValueError, LookupError):
                return Entry(source, ast.Module([], []), None)
    futures = dialect.futures_of(tree)
    if dialect.has_new_syntax(tree, source, futures | ({"print_function"} if is_config else set())):
        return Entry(source, tree, 3)
    return Entry(source, tree, 2 if dialect.has_old_statement(tree, futures) else None)


class Survey:
    """Some files, and all of the user's that they import or name as providers."""

    def __init__(self) -> None:
        self.entries: dict[str, Entry] = {}  # By real path.

    def add(self, path: str, source: bytes, is_config: bool = False) -> Entry:
        key = os.path.realpath(path)
        if key in self.entries and self.entries[key].source == source:
            return self.entries[key]
        self.entries[key] = entry = read_syntax(source, path, is_config)
        self.follow(path, entry)
        imported = [self.entry_of(item) for item in entry.references if not item.is_provider]
        nearby = {name for other in imported if other for name in bound_names(other.tree)}
        defined = self.starred_names(entry, set())
        signs = Signs(entry.tree, defined, nearby, imports.package_folder(path))
        entry.shows = entry.syntax or signs.dialect()
        return entry

    def follow(self, path: str, entry: Entry) -> None:
        references = imports.references(entry.tree, path)
        entry.references = [item for item in references if os.path.isfile(item.path)]
        for reference in entry.references:
            if self.entry_of(reference) is None and os.access(reference.path, os.R_OK):
                self.add(reference.path, Path(reference.path).read_bytes(), reference.is_config)

    def follow_again(self) -> None:
        """For when `sys.path` has changed."""
        for path, entry in list(self.entries.items()):
            self.follow(path, entry)

    def entry_of(self, reference: imports.Reference) -> Entry | None:
        return self.entries.get(os.path.realpath(reference.path))

    def starred_names(self, entry: Entry, seen: set[str]) -> set[str]:
        names = set()
        for reference in entry.references:
            source = self.entry_of(reference)
            if source and reference.is_starred and reference.path not in seen:
                seen.add(reference.path)
                names |= bound_names(source.tree) | self.starred_names(source, seen)
        return names

    def serves_a_provider(self, paths: list[str]) -> bool:
        """Whether one of these is a provider, or a module that one imports."""
        references = [item for entry in self.entries.values() for item in entry.references]
        reached = self.imported_by([item.path for item in references if item.is_provider])
        return any(os.path.realpath(path) in reached for path in paths)

    def imported_by(self, paths: list[str]) -> dict[str, Entry]:
        """These files and all that they import. A provider is named, and not imported."""
        found: dict[str, Entry] = {}
        pending = list(paths)
        while pending:
            key = os.path.realpath(pending.pop())
            if key not in found and key in self.entries:
                found[key] = self.entries[key]
                pending += [item.path for item in found[key].references if not item.is_provider]
        return found
