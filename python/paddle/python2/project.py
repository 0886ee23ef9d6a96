"""The user's files that run together, and the dialect that each of them runs in.

A project is a config or a script, the providers that it names, and all of the user's modules that
these import. A file that shows neither dialect takes the one that the others show.
"""

import os
import sys
from dataclasses import dataclass

from paddle.python2 import dialect
from paddle.python2.survey import Survey


@dataclass(frozen=True)
class File:
    path: str
    module: str | None  # None for a config or a script.
    source: bytes
    dialect: int | None  # None if it is undecided, and so stops where the two differ.


@dataclass
class Stored:
    """What the checkpoint that is being loaded says about the files."""

    pins: dict[str, int | None]  # By real path.
    has_version1_dialects: bool = False
    keeps_insertion_order: bool = False
    is_from_v1: bool = False


class Project:
    """`outer` is that of the script, if one runs this project's config."""

    def __init__(self, outer: "Project | None" = None) -> None:
        self.outer = outer
        self.survey = Survey()
        self.searched = list(sys.path)
        self.files: dict[str, File] = {}  # Those that have run, by real path.
        self.config_paths: list[str] = []  # Those of them that ran as part of the config.
        self.is_running_config = False

    def shown(self) -> set[int]:
        if self.searched != sys.path:
            self.searched = list(sys.path)
            self.survey.follow_again()
        dialects = {path: entry.shows for path, entry in self.survey.entries.items()}
        shown = {found for found in (dialects | stored.pins).values() if found}
        return shown or (self.outer.shown() if self.outer else set())

    def dialect(self) -> int | None:
        """That of a file that shows none."""
        return min(shown) if len(shown := self.shown()) == 1 else None

    def admit(self, path: str, module: str | None, source: bytes, is_config: bool) -> File:
        """Settles the dialect of a file that is about to run."""
        key = os.path.realpath(path)
        entry = self.survey.add(path, source, is_config)
        if forced := dialect.forced():
            chosen: int | None = forced
        elif key in stored.pins:
            chosen = stored.pins[key]
        elif stored.has_version1_dialects:
            chosen = entry.syntax or 2
        else:
            chosen = entry.shows or self.dialect()
        self.files[key] = File(path, module, source, chosen)
        if self.is_running_config or is_config:
            self.config_paths.append(path)
        return self.files[key]


stored = Stored({})
_current = Project()
_script: Project | None = None
_config = _current


def current() -> Project:
    return _current


def begin_script() -> None:
    global _script
    _script = _current


def begin_config() -> Project:
    """A config's project stays the current one, for its providers, unless a script runs it."""
    global _current, _config
    _current = _config = Project(_script)
    _config.is_running_config = True
    return _config


def end_config() -> None:
    global _current
    _config.is_running_config = False
    _current = _script or _current


def files() -> list[File]:
    """Each file of the user's that has been run or imported so far."""
    return list(_current.files.values())


def config_is_new() -> bool:
    """Whether the latest config, or a module that it imports, shows Python 3."""
    return any(entry.shows == 3 for entry in _config.survey.imported_by(_config.config_paths))


def pin(path: str, dialect: int | None) -> None:
    """Fixes the dialect of a file that is yet to be loaded, unless --python is given."""
    stored.pins[os.path.realpath(path)] = dialect


def use_version1_dialects() -> None:
    """For a checkpoint of version 1: a file is Python 3 by its own syntax, or else Python 2."""
    stored.has_version1_dialects = True


def keep_insertion_order() -> None:
    """For a checkpoint of version 1: Python 2 files get Python 3's dicts, sets and `hash()`."""
    stored.keeps_insertion_order = True


def expect_v1_parameters() -> None:
    """For a checkpoint that does not say how its files ran, so that v1 may have trained it."""
    stored.is_from_v1 = True
