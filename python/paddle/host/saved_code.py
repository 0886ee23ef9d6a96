"""Saves the user's Python files with a checkpoint, and runs them from one."""

import linecache
import os
import sys
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from typing import Any

from paddle.config import runner
from paddle.config.state import Message, current
from paddle.errors import UserError
from paddle.host.opened_files import OpenedFiles, checksum_of
from paddle.log import logger
from paddle.proto.Manifest_pb2 import OpenedFile, PythonFile
from paddle.python2 import dialect, loading, project

MODULES_FOLDER = "python_modules"


def copy_name(file: project.File, config_path: str) -> str | None:
    """Where a checkpoint holds the file. One that is `Import`ed by an absolute path has no copy."""
    if file.module:
        is_package = os.path.basename(file.path) == "__init__.py"
        stem = file.module.replace(".", "/") + ("/__init__" if is_package else "")
        return f"{MODULES_FOLDER}/{stem}.py"
    if file.path == config_path:
        return os.path.basename(config_path)
    imported = current().imported_texts
    return next((name for name, text in imported.items() if text == file.source), None)


def saved_path(path: str) -> bytes:
    """Relative within the working folder, so that a project can be moved."""
    is_within = Path(path).is_relative_to(Path.cwd())
    return os.fsencode(Path(path).relative_to(Path.cwd()) if is_within else Path(path))


def describe_opened(opened: OpenedFiles) -> list[Message]:
    return [OpenedFile(path=saved_path(p), sha256=s) for p, s in opened.checksums().items()]


class CopyLoader(loading.Loader):
    def __init__(self, name: str, path: str, source: bytes) -> None:
        super().__init__(name, path)
        self.source = source

    def get_data(self, path: str) -> bytes:
        return self.source if path == self.path else super().get_data(path)


class CopyFinder:
    """Imports a checkpoint's copies in place of whatever modules have their names now.

    A module may look for data beside itself, so its `__file__` is where it was, or else where it
    is found now.
    """

    def __init__(self, files: list[Message]) -> None:
        self.files = {file.module: file for file in files}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if file := self.files.get(name):
            origin = os.path.abspath(os.fsdecode(file.path))
            if not os.path.isfile(origin) and (found := loading.Finder.find_spec(name, path)):
                origin = found.origin or origin
            if os.path.isfile(origin) and runner.read(origin) != file.text:
                logger.info(
                    "%s has changed since training, and the checkpoint's copy is run; "
                    "with --config it would be yours",
                    os.fsdecode(file.path),
                )
            show_in_tracebacks(origin, file.text)
            return spec_from_file_location(name, origin, loader=CopyLoader(name, origin, file.text))
        if any(saved.startswith(f"{name}.") for saved in self.files):  # A namespace package.
            found = loading.Finder.find_spec(name, path, target)
            return found or ModuleSpec(name, None, is_package=True)
        return None


def show_in_tracebacks(path: str, source: bytes) -> None:
    lines = source.decode(errors="replace").splitlines(keepends=True)
    linecache.cache[path] = (len(source), None, lines, path)


class SavedCode:
    """What the checkpoint being loaded records about the user's files.

    Either its copies run, or the user's current files do. An unchanged file keeps its dialect.
    """

    def __init__(self, request: Message) -> None:
        self.config_path = os.fsdecode(request.config_path)
        self.runs_copies: bool = request.runs_copies
        self.uses_compiled_config: bool = request.uses_compiled_config
        self.checksums = {
            os.path.abspath(os.fsdecode(file.path)): file.sha256 for file in request.opened_files
        }
        modules = [file for file in request.files if file.module and file.HasField("text")]
        self.dialects = {f.module: f.dialect or None for f in modules if request.keeps_dialects}
        if request.version1_dialects:
            project.use_version1_dialects()
        if request.insertion_order:
            project.keep_insertion_order()
        if request.may_be_from_v1:
            project.expect_v1_parameters()

        if request.runs_copies:
            sys.meta_path.insert(0, CopyFinder(modules))
            runner.texts_in_memory[os.path.normpath(self.config_path)] = request.config_text
        for file in request.files:
            path = self.path_of(file, request.runs_copies)
            if request.runs_copies and file.HasField("text") and not file.module:
                runner.texts_in_memory[os.path.normpath(path)] = file.text
            if request.runs_copies or (os.path.isfile(path) and runner.read(path) == file.text):
                project.pin(path, file.dialect or None)

    def path_of(self, file: Message, runs_copies: bool) -> str:
        """The path under which the file will run."""
        if file.module or not file.copy:
            return os.fsdecode(file.path)
        name = os.fsdecode(file.copy)
        folder = os.path.dirname(self.config_path)
        return os.path.join(folder, name if runs_copies else name.replace("%2E%2E", ".."))

    def require_same_dialect(self, file: project.File) -> None:
        """Fails if an edit, even one as small as an f-string, has changed the file's dialect."""
        if file.module not in self.dialects or dialect.forced():
            return
        was_python2, is_python2 = self.dialects[file.module] == 2, file.dialect == 2
        if was_python2 != is_python2:
            raise UserError(
                f"{file.path} {'ran' if was_python2 else 'did not run'} as Python 2 when the model "
                f"was trained, and since an edit it {'would not' if was_python2 else 'would'}. "
                "Without --config the checkpoint's copy is run; or give --python=2 or --python=3"
            )

    def require_same_opened_files(self, opened: OpenedFiles, source: Message) -> None:
        """Checks that the files a provider read on starting, except its samples, are unchanged."""
        if not self.checksums:
            return
        module = source.config.load_data_module
        read = opened.read_by(module) if self.uses_compiled_config else opened.read()
        samples = {os.path.abspath(os.fsdecode(p)) for p in [source.config.files, *source.entries]}
        for path in sorted((read - samples) & self.checksums.keys()):
            if checksum_of(path) == self.checksums[path]:
                continue
            change = f"{os.path.relpath(path)} has changed since the model was trained with it"
            if self.runs_copies:
                raise UserError(
                    f"{change}. Put it back, or give --config to run your files as they are now"
                )
            logger.warning("%s", change)

    def describe(self, file: project.File) -> Message:
        """The file's record for the next checkpoint's manifest."""
        saved = PythonFile(path=saved_path(file.path), dialect=file.dialect, text=file.source)
        if file.uses_order:
            saved.uses_order = True
        if file.module:
            saved.module = file.module
        if copy := copy_name(file, self.config_path):
            saved.copy = os.fsencode(copy)
        return saved
