"""Runs a config file or function, and returns the `TrainerConfig` that it built."""

import importlib
import os
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from paddle.config.arguments import check_arguments_read, parse_arguments
from paddle.config.check_costs import check_costs
from paddle.config.check_optimizer import check_optimizer
from paddle.config.check_sources import check_sources
from paddle.config.model import check_model
from paddle.config.no_effect import report
from paddle.config.parameters import register_initializers
from paddle.config.settings import fill_in_defaults
from paddle.config.state import PREDEFINED, ConfigState, Message, current, reset_state
from paddle.errors import UserError
from paddle.python2 import loading, project, rerun

Config = str | os.PathLike[str] | Callable[[], object]


# By normalized path: a checkpoint's copies, which have been verified and may lie in a tar file.
texts_in_memory: dict[str, bytes] = {}


class FileRunner:
    """Runs a config file, and the files that it reads with `Import`.

    A checkpoint holds copies of those, at the same paths relative to the config. To keep them
    inside the checkpoint `..` is spelt `%2E%2E` there, and `Import` prefers such a copy.
    """

    def __init__(self, config_path: str, names: dict[str, Any]) -> None:
        self.folder = os.path.dirname(config_path) or "."
        self.names = names

    def globals_for(self, path: str) -> dict[str, Any]:
        def Import(config_file: str, local_args: dict[str, Any] | None = None) -> None:
            """Runs a file, named relative to this one, with `local_args` as its local variables."""
            imported = os.path.join(os.path.dirname(path) or ".", config_file)
            found = imported if os.path.isabs(config_file) else self.record(imported)
            run(found, self.globals_for(imported), {} if local_args is None else local_args)

        return {**self.names, "Import": Import}

    def record(self, path: str) -> str:
        """Keeps an imported file for the checkpoints. Returns where it is found."""
        parts = Path(os.path.relpath(path, self.folder)).parts
        name = "/".join("%2E%2E" if part == ".." else part for part in parts)
        copy = os.path.normpath(os.path.join(self.folder, name))
        if ".." in parts and (copy in texts_in_memory or os.path.exists(copy)):
            path = copy
        state = current()
        if name not in state.imported_texts:
            state.imported_texts[name] = read(path)
            state.config.config_files.append(path)
        return path


def read(path: str) -> bytes:
    if (text := texts_in_memory.get(os.path.normpath(path))) is not None:
        return text
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None


def run(path: str, globals: dict[str, Any], locals: dict[str, Any] | None = None) -> None:
    with loading.import_hook():
        loading.run(read(path), path, {"__name__": "__config__", **globals}, locals, is_config=True)


def execute_config(config: Config, config_arg_str: str | None) -> ConfigState:
    state = reset_state(parse_arguments(config_arg_str))
    names = dict(PREDEFINED)
    if extension := state.arguments.get("extension_module_name"):
        state.arguments_read.add("extension_module_name")
        names |= importlib.import_module(extension).get_config_funcs(state.config)
    if callable(config):
        config.__globals__.update(FileRunner("", names).globals_for(""))
        config()
    else:
        path = os.fspath(config)
        run(path, FileRunner(path, names).globals_for(path))
    for step in state.last_steps:
        step()
    check_model(state)
    fill_in_defaults(state)
    return state


def run_config(config: Config, config_arg_str: str | None) -> ConfigState:
    return rerun.run_config(
        lambda: execute_config(config, config_arg_str), lambda state: state.config
    )


def is_strict(config: Config, has_new_arguments: bool) -> bool:
    """Whether a setting with no effect is an error, which it is only in a new config file.

    A function has no dialect to go by, and a checkpoint's copy of a config has been trained
    already.
    """
    if callable(config) or (Path(config).with_name("done").is_file() and not has_new_arguments):
        return False
    return project.config_is_new()


def parse_config(
    config: Config,
    config_arg_str: str | None = "",
    *,
    names_to_check: Collection[str] = (),
    trains: bool = False,
    lenient: bool = False,
) -> Message:
    """Runs a config, given as a path or as a function without arguments.

    Each call starts afresh, automatic names included. `config_arg_str` is `NAME=VALUE,...`.

    Args:
        names_to_check: the arguments that the config must read.
        trains: whether it is to be trained, and so needs a cost.
        lenient: a setting with no effect gets only a warning, even in a new config.
    """
    state = run_config(config, config_arg_str)
    check_arguments_read(names_to_check)
    check_sources(state)
    check_optimizer(state)
    check_costs(state, trains)
    state.is_strict = not lenient and is_strict(config, bool(names_to_check))
    report(state)
    register_initializers(state)
    return state.config
