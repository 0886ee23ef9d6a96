"""The user's files that run together, and the dialect that each of them runs in.

A project is a config or a script, the providers that it names, and all of the user's modules that
these import. A file that shows neither dialect takes the one that the others show.
"""

import os
import sys
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path
from traceback import walk_stack

from paddle.errors import UserError
from paddle.python2 import dialect
from paddle.python2.scanner import ProjectScanner


class Undecided(UserError):
    """An undecided file has done something whose result differs between Python 2 and 3."""


@dataclass(frozen=True)
class File:
    path: str
    module: str | None  # None for a config or a script.
    source: bytes
    dialect: int | None  # None if it is undecided, and so stops where the two differ.
    uses_order: bool = False  # Whether it is undecided, and may depend on Python 3's order.


@dataclass
class CheckpointInfo:
    """What the checkpoint being loaded records about the files."""

    pins: dict[str, int | None]  # By real path.
    has_version1_dialects: bool = False
    keeps_insertion_order: bool = False
    is_from_v1: bool = False
    order_used: "tuple[Project, str] | None" = None  # The first use of dict or set order.
    # The base names of files that used Python 3's order in training, and of those run as Python 2.
    trained_in_order: set[str] = field(default_factory=set)
    run_as_python2: set[str] = field(default_factory=set)


class Project:
    """The files that run together. `outer` is the project of the script that parses this config."""

    def __init__(self, outer: "Project | None" = None) -> None:
        self.outer = outer
        self.scanner = ProjectScanner()
        self.searched = list(sys.path)
        self.files: dict[str, File] = {}  # Those that have run, by real path.
        self.config_paths: list[str] = []  # Those of them that ran as part of the config.
        self.is_running_config = False
        self.is_script = False  # Whether `paddle python` runs it.
        self.evidence: dict[int, str] = {}  # For each detected dialect, one file that has it.
        self.trial_dialect: int | None = None  # That in which an undecided config is being tried.
        self.differences: dict[str, str] = {}  # Those that the trial has hit, by line.
        self.watches_order = True

    def is_running(self) -> bool:
        """Whether one of its files is among the callers, in any thread."""
        tops = sys._current_frames().values()
        running = {frame.f_code.co_filename for top in tops for frame, _ in walk_stack(top)}
        return any(file.path in running for file in self.files.values())

    def update_evidence(self) -> None:
        if self.searched != sys.path:
            self.searched = list(sys.path)
            self.scanner.rescan_references()
        dialects = {
            path: entry.detected for path, entry in self.scanner.entries.items()
        } | checkpoint_info.pins
        self.evidence = {
            detected: path for path, detected in reversed(dialects.items()) if detected
        }
        if self.is_script and not self.evidence:  # paddle.v2 was released only for Python 2.
            paths = [path for path, entry in self.scanner.entries.items() if entry.imports_v2]
            self.evidence = {2: paths[0]} if paths else {}

    def detected_dialects(self) -> Collection[int]:
        return self.evidence or (self.outer.detected_dialects() if self.outer else ())

    def dialect(self) -> int | None:
        """The dialect of a file that has no evidence of its own, if all the others agree."""
        return min(found) if len(found := self.detected_dialects()) == 1 else None

    def dialect_of(self, key: str) -> int | None:
        if forced := dialect.forced():
            return forced
        if key in checkpoint_info.pins:
            return checkpoint_info.pins[key]
        entry = self.scanner.entries[key]
        if checkpoint_info.has_version1_dialects:
            return entry.syntax or 2
        return entry.detected or self.dialect()

    def register(self, path: str, module: str | None, source: bytes, is_config: bool) -> File:
        """Chooses the dialect of a file that is about to run."""
        key = os.path.realpath(path)
        self.scanner.add(path, source, is_config)
        self.update_evidence()
        self.files[key] = File(path, module, source, self.dialect_of(key))
        if self.files[key].dialect == 2 and not dialect.forced():
            checkpoint_info.run_as_python2.add(os.path.basename(path))
            check_trained_order()
        if self.is_running_config or is_config:
            self.config_paths.append(key)
        return self.files[key]

    def needs_rerun(self, keys: set[str]) -> bool:
        """Whether one of these files has run in a dialect that later evidence contradicts."""
        self.update_evidence()
        return any(self.files[key].dialect != self.dialect_of(key) for key in keys)

    def config_file(self) -> File | None:
        return self.files.get(self.config_paths[0]) if self.config_paths else None

    def undecided(self, difference: str) -> Undecided:
        if len(self.evidence) > 1:
            old, new = (os.path.relpath(self.evidence[number]) for number in (2, 3))
            cause = f"This file shows neither, while {old} is Python 2 and {new} is Python 3."
        else:
            cause = "No file of the project shows which it is written in."
        return Undecided(
            f"{difference}. {cause} Give --python=2 or --python=3, or begin a Python 3 file with "
            "`from __future__ import annotations`"
        )

    def depend_on_order(self, difference: str) -> None:
        """Records that an undecided file has used Python 3's order of a dict or a set."""
        self.watches_order = False
        if self.dialect() == 2:
            raise Undecided(
                f"{difference}. This file had begun to run before {self.evidence.get(2)} showed "
                "that the project is Python 2. Give --python=2 or --python=3"
            )
        for key, file in self.files.items():
            is_of_config = key in self.config_paths and not self.scanner.is_used_by_provider([key])
            if file.dialect is None and (self.is_running_config or not is_of_config):
                self.files[key] = replace(file, uses_order=True)
        if self.dialect() is None:
            checkpoint_info.order_used = checkpoint_info.order_used or (self, difference)
            check_order()


checkpoint_info = CheckpointInfo({})
_current = Project()
_config = _current


def current() -> Project:
    return _current


def begin_config() -> Project:
    global _current
    _current = Project(_current if _current.is_running() else None)
    _current.is_running_config = True
    return _current


def end_config(finished: Project) -> None:
    """Ends a config. Its project stays current for its providers, unless a script ran it."""
    global _current, _config
    finished.is_running_config, finished.watches_order = False, True
    _current, _config = finished.outer or finished, finished


def files() -> list[File]:
    """Each file of the user's that has been run or imported so far."""
    return list(_current.files.values())


def config_is_new() -> bool:
    """Whether the latest config, or a module that it imports, is detected as Python 3."""
    entries = _config.scanner.imported_by(_config.config_paths)
    return any(entry.detected == 3 for entry in entries.values())


def pin(path: str, dialect: int | None) -> None:
    """Fixes the dialect of a file that is yet to be loaded, unless --python is given."""
    checkpoint_info.pins[os.path.realpath(path)] = dialect


def use_version1_dialects() -> None:
    """For a checkpoint of version 1: a file is Python 3 by its own syntax, or else Python 2."""
    checkpoint_info.has_version1_dialects = True


def keep_insertion_order() -> None:
    """For a checkpoint of version 1: Python 2 files get Python 3's dicts, sets and `hash()`."""
    checkpoint_info.keeps_insertion_order = True


def expect_v1_parameters() -> None:
    """For a checkpoint that does not say how its files ran, so that v1 may have trained it."""
    checkpoint_info.is_from_v1 = True
    check_order()


def expect_parameters_in(folder: str | os.PathLike[str]) -> None:
    """For a program that loads a checkpoint, or the one that a save_dir means, by itself."""
    is_ours = any(any(Path(folder).glob(f"{inside}resume.state")) for inside in ("", "*/"))
    if os.path.isdir(folder) and not is_ours:
        expect_v1_parameters()
    for manifest in [*Path(folder).glob("manifest.pbtxt"), *Path(folder).glob("*/manifest.pbtxt")][
        :1
    ]:
        checkpoint_info.trained_in_order = set(files_using_order(manifest))
    check_trained_order()


def files_using_order(manifest: Path) -> list[str]:
    from google.protobuf import text_format

    from paddle.proto.Manifest_pb2 import Manifest

    text = manifest.read_bytes()
    if b"uses_order: true" not in text:  # Few do, and a large network is slow to parse.
        return []
    saved = text_format.Parse(text, Manifest(), allow_unknown_field=True).python_files
    return [os.path.basename(os.fsdecode(file.path)) for file in saved if file.uses_order]


def check_trained_order() -> None:
    if names := checkpoint_info.trained_in_order & checkpoint_info.run_as_python2:
        raise Undecided(
            f"{min(names)} had Python 3's order of dicts and sets when the model was trained, and "
            "has Python 2's in this program. Begin it with `from __future__ import annotations`, "
            "or train with --python=2"
        )


def check_order() -> None:
    if checkpoint_info.is_from_v1 and checkpoint_info.order_used:
        project, difference = checkpoint_info.order_used
        project.watches_order = True
        raise project.undecided(
            f"{difference}, and the parameters may be for words in either order"
        )
