"""The cache folder of the data sets, downloads into it, and samples split over pickles."""

import glob
import hashlib
import os
import pickle
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from paddle.errors import UserError
from paddle.log import logger
from paddle.v2.caller import Caller
from paddle.v2.data_files import load_pickle, reading
from paddle.v2.minibatch import batch
from paddle.v2.reader.decorator import Reader, require_count

__all__ = ["DATA_HOME", "cluster_files_reader", "download", "md5file", "split"]

DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")
TIMEOUT_SECONDS = 60


class MissingFile(UserError, FileNotFoundError):
    """A data set's file is not in the cache."""


class DownloadError(UserError, RuntimeError):
    """A download failed, and changed nothing."""


def md5file(fname: Any) -> str:
    with open(fname, "rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def path_for(url: str, folder: str) -> str:
    if (name := url.rpartition("/")[2]) in ("", ".", ".."):
        raise ValueError(f"the URL {url} does not end in a file's name")
    return os.path.join(DATA_HOME, folder, name)


def cached(url: str, folder: str, module: str | None = None) -> str:
    """The path of a file that must be in the cache already. `module` is the one that fetches it."""
    if not os.path.isfile(path := path_for(url, folder)):
        fetching = f"paddle.v2.dataset.{module or folder}.fetch()"
        raise MissingFile(
            f"the data set's file {os.path.basename(path)} is missing. Download {url} into the "
            f"folder {os.path.dirname(path)}, or call {fetching}"
        )
    return path


def download(url: str, module_name: str, md5sum: str | None) -> str:
    """The file's path in the cache. It is fetched if it is absent, or has another MD5."""
    import http.client
    import urllib.request

    target = Path(path := path_for(url, module_name))
    if target.is_file() and (not md5sum or md5file(target) == md5sum.lower()):
        return path
    logger.info("Downloading %s to %s", url, path)
    staged = target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.new")
    try:
        with urllib.request.urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            target.parent.mkdir(parents=True, exist_ok=True)
            with staged.open("xb") as file:
                shutil.copyfileobj(response, file)
            if getattr(response, "length", None):  # What the server has promised and not sent.
                raise ValueError("the connection was closed before the file's end")
        if md5sum and (found := md5file(staged)) != md5sum.lower():
            raise ValueError(f"its MD5 is {found}, and not {md5sum}")
        staged.replace(target)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise DownloadError(f"cannot download {url} to {target.parent}: {error}") from None
    finally:
        staged.unlink(missing_ok=True)
    return path


def split(
    reader: Reader,
    line_count: int,
    suffix: str = "%05d.pickle",
    dumper: Callable[[Any, Any], object] = pickle.dump,
) -> None:
    """Writes lists of `line_count` samples to the files `suffix % 0`, `suffix % 1` and so on."""
    caller = Caller()
    for number, samples in enumerate(batch(reader, require_count(line_count, "line_count"))()):
        with caller.open(suffix % number, "wb") as file:
            dumper(samples, file)


def cluster_files_reader(
    files_pattern: str,
    trainer_count: int,
    trainer_id: int,
    loader: Callable[[Any], Any] = load_pickle,
) -> Reader:
    """The samples of one trainer's share of the files. The default loader takes only plain data."""
    count, caller = require_count(trainer_count, "trainer_count"), Caller()
    if trainer_id not in range(count):
        raise ValueError(f"trainer_id is {trainer_id!r}; it must be from 0 to {count - 1}")

    def samples() -> Iterator[Any]:
        if not (paths := sorted(glob.glob(files_pattern))):
            raise MissingFile(f"no file matches {files_pattern}")
        for path in paths[int(trainer_id) :: count]:
            with reading(path), caller.open(path, "rb") as file:
                loaded = loader(file)
            yield from loaded

    return samples
