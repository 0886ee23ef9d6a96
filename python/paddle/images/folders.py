"""Finds the images in folders, and the classes that the subfolders stand for."""

import functools
import glob
import hashlib
import os
import unicodedata
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from paddle.errors import ConfigError
from paddle.images.decoding import looks_like_image

# Such a file is meant as an image, so it is reported if it cannot be read.
SUFFIXES = tuple(
    ".avif .bmp .gif .heic .heif .jpeg .jpg .jxl .pgm .png .ppm .tif .tiff .webp".split()
)
SYSTEM_FOLDERS = ("__MACOSX", "@eaDir")
SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation", "dev"}


class File(NamedTuple):
    path: str
    class_name: str | None
    is_image: bool


def children_of(folder: str) -> list[os.DirEntry[str]]:
    """Sorted, and without the hidden ones."""
    try:
        children = sorted(os.scandir(folder), key=lambda child: child.name)
    except OSError as error:
        raise ConfigError(f"cannot read the folder {folder}: {error.strerror}") from None
    return [each for each in children if each.name[0] != "." and each.name not in SYSTEM_FOLDERS]


def class_name_of(folder_name: str) -> str:
    return unicodedata.normalize("NFC", folder_name)  # macOS writes accents apart.


def walk(folder: str, class_name: str | None, above: tuple[str, ...] = ()) -> Iterator[File]:
    """A file's class is the first folder on its way down. Links are followed, but no loops."""
    if (real := os.path.realpath(folder)) in above:
        return
    for child in children_of(folder):
        if os.path.isdir(child):
            yield from walk(child.path, class_name or class_name_of(child.name), (*above, real))
        elif child.name.lower().endswith(SUFFIXES):
            yield File(child.path, class_name, child.is_file() or not os.path.exists(child))
        else:
            yield File(
                child.path, class_name, os.path.isfile(child) and looks_like_image(child.path)
            )


def files_of(entry: str) -> Iterator[File]:
    """The entry is a folder, a pattern, or a file, whose class is the folder that it is in."""
    if not (paths := [entry] if os.path.lexists(entry) else sorted(glob.glob(entry))):
        raise ConfigError(f"there is no file or folder {entry}")
    for path in paths:
        if os.path.isdir(path):
            yield from walk(path, None)
        else:
            is_meant = path == entry or path.lower().endswith(SUFFIXES)
            parent = os.path.basename(os.path.dirname(os.path.abspath(path)))
            yield File(path, class_name_of(parent), is_meant or looks_like_image(path))


def classes_in(folders: Iterable[str]) -> list[str]:
    """The subfolders that hold an image. They are sorted, with whole numbers first."""
    names = set()
    for folder in folders:
        above = (os.path.realpath(folder),)
        found = {
            child.name: child.path
            for child in children_of(folder)
            if os.path.isdir(child) and any(file.is_image for file in walk(child.path, None, above))
        }
        if found and {*map(str.lower, found)} <= SPLITS:
            raise ConfigError(
                f"{folder} holds {', '.join(found)}, which look like parts of a data set and not "
                f"classes. Give a folder such as {[*found.values()][-1]}, or give names="
            )
        for name, path in found.items():
            if name.encode(errors="replace").decode() != name:
                raise ConfigError(f"the name of the folder {path!r} is not UTF-8")
            names.add(class_name_of(name))
    return sorted(
        names, key=lambda name: (0, int(name), name) if name.isdecimal() else (1, 0, name)
    )


@functools.cache
def split_position(path: str) -> float:
    """From 0 to 1, by the file's content alone. Its size and a piece of it are enough."""
    try:
        with open(path, "rb") as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(size // 2 - 4096, 0))
            digest = hashlib.sha256(b"%d:" % size + file.read(8192)).digest()
    except OSError:
        return 1  # It is reported when it is decoded.
    return int.from_bytes(digest[:4], "big") / 2**32
