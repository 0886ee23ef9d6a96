"""Finds a model's files, in a folder or on the Hugging Face Hub."""

import functools
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from paddle.errors import ConfigError
from paddle.pretrained.libraries import library

# All that is kept of a model besides its weights.
SMALL_FILES = (
    "config.json",
    "generation_config.json",
    "preprocessor_config.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "chat_template.jinja",
)


def is_local(source: str) -> bool:
    """A name on the hub is NAME or OWNER/NAME, and a folder of that name comes first."""
    is_path = source.startswith((".", "/", "~")) or source.endswith("/") or source.count("/") > 1
    return is_path or os.path.exists(source)


def download(source: str, names: Sequence[str], revision: str | None, shows_progress: bool) -> Path:
    hub, utils = library("huggingface_hub"), library("huggingface_hub.utils")
    for client in ("httpx", "httpx2"):  # They log each request.
        logging.getLogger(client).setLevel(logging.WARNING)
    hides = not (shows_progress and os.isatty(2)) and not utils.are_progress_bars_disabled()
    if hides:
        utils.disable_progress_bars()
    try:
        return Path(hub.snapshot_download(source, revision=revision, allow_patterns=list(names)))
    except Exception as error:  # Its HTTP client, and so its errors, change between releases.
        reason = " ".join(str(error).split())
        raise ConfigError(
            f"it is no folder, and the Hugging Face Hub did not give it: {reason}"
        ) from None
    finally:
        if hides:
            utils.enable_progress_bars()


@functools.cache
def snapshot_of(source: str) -> Path:
    """The folder in the hub's cache. It is named after a commit."""
    return download(source, SMALL_FILES, None, shows_progress=False)


def folder_with(source: str, names: Sequence[str] = ()) -> Path:
    """The model's folder, with those of SMALL_FILES and `names` that the model has."""
    if is_local(source):
        if not (folder := Path(source).expanduser()).is_dir():
            raise ConfigError("there is no such folder")
        return folder
    folder = snapshot_of(source)
    if missing := [name for name in names if not (folder / name).is_file()]:
        download(source, missing, folder.name, shows_progress=True)
    return folder


def read_if_present(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
