"""Writes commands' output files atomically. paddle/base/StagedFiles.h does so for the trainer."""

import errno
import os
import re
import secrets
import shutil
import stat
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path

from paddle.errors import UserError

AnyPath = str | os.PathLike[str]

PARAMETER_HEADER = struct.Struct("<iIQ")  # The format, the bytes of a value, and how many follow.
CHECKPOINT_NAME = re.compile(r"pass-\d+.*|best")
# Users keep these in checkpoints, and the trainer writes none.
EXPORTS_AND_PICTURES = {".onnx", ".safetensors", ".dot", ".png", ".svg", ".pdf", ".jpg", ".jpeg"}


def is_parameter_file(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(PARAMETER_HEADER.size)
    count = (path.stat().st_size - PARAMETER_HEADER.size) // 4
    return count > 0 and header == PARAMETER_HEADER.pack(0, 4, count)


def is_checkpoint(folder: Path) -> bool:
    has_its_name = bool(CHECKPOINT_NAME.fullmatch(folder.name))
    return (folder / "resume.state").is_file() or (has_its_name and (folder / "done").is_file())


def require_replaceable(output: AnyPath, inputs: Iterable[AnyPath] = ()) -> None:
    """Refuses an output that is one of `inputs`, Python code, or a part of a checkpoint."""
    if not os.path.isfile(output):
        return
    target = Path(output).resolve()
    if any(os.path.exists(path) and target.samefile(path) for path in inputs):
        what = "an input"
    elif target.suffix == ".py":
        what = "a config or a module"
    elif is_parameter_file(target):
        what = "a parameter file"
    elif target.suffix not in EXPORTS_AND_PICTURES and any(map(is_checkpoint, target.parents)):
        what = "a part of a checkpoint"
    else:
        return
    raise UserError(f"the output {os.fspath(output)} would replace {what}; name another file")


def copy_permissions(original: Path, copy: Path) -> None:
    shutil.copystat(original, copy)
    status = original.stat()
    try:
        os.chown(copy, status.st_uid if os.geteuid() == 0 else -1, status.st_gid)
    except PermissionError:  # What one group could do, another must not.
        copy.chmod(stat.S_IMODE(status.st_mode) & ~stat.S_IRWXG)


def replace(target: Path, data: bytes) -> None:
    if (exists := target.exists()) and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    staged = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.new")
    descriptor = os.open(staged, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if exists else 0o666)
    try:
        with open(descriptor, "wb") as file:
            if exists:
                copy_permissions(target, staged)
            file.write(data)
            file.flush()
            os.fsync(descriptor)
        staged.replace(target)
    finally:
        staged.unlink(missing_ok=True)


def is_stream(path: AnyPath) -> bool:
    """A pipe, a device, or a descriptor that the shell has opened."""
    is_descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return is_descriptor or (os.path.exists(path) and not os.path.isfile(path))


def write_output(path: AnyPath, data: bytes, inputs: Iterable[AnyPath] = ()) -> None:
    """The file appears complete or not at all, with the permissions of the one that it replaces.

    A link is followed. A failure to write is an OSError that names `path`.
    """
    try:
        require_replaceable(path, inputs)
        if is_stream(path):
            with open(path, "ab") as stream:
                stream.write(data)
        else:
            replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def require_new_folder(path: Path) -> None:
    if os.path.lexists(path) and not (path.is_dir() and not any(path.iterdir())):
        raise UserError(f"the output {path} exists; name a new or an empty folder")


def write_folder(path: Path, files: Mapping[str, bytes]) -> None:
    """The folder appears complete or not at all. It replaces only an empty one."""
    target = Path(os.path.realpath(path))
    staged = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.new")
    try:
        staged.mkdir()
        if target.exists():
            copy_permissions(target, staged)
        for name, data in files.items():
            replace(staged / name, data)
        staged.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
    finally:
        shutil.rmtree(staged, ignore_errors=True)
