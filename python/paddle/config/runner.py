"""Runs a config file or function, and returns the `TrainerConfig` that it built."""

import importlib
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from paddle.config.arguments import parse_arguments
from paddle.config.model import check_inputs_and_outputs
from paddle.config.settings import fill_in_defaults
from paddle.config.state import PREDEFINED, Message, start_afresh
from paddle.errors import UserError, user_code

Config = str | os.PathLike[str] | Callable[[], object]


def run_file(path: str, namespace: dict[str, Any]) -> None:
    try:
        source = Path(path).read_bytes()
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    exec(compile(source, path, "exec", dont_inherit=True), namespace)


def parse_config(config: Config, config_arg_str: str | None = "") -> Message:
    """Runs a config, given as a path or as a function without arguments.

    Each call starts afresh, automatic names included. `config_arg_str` is `NAME=VALUE,...`.
    """
    state = start_afresh(parse_arguments(config_arg_str))
    names = dict(PREDEFINED)
    if extension := state.arguments.get("extension_module_name"):
        state.arguments_read.add("extension_module_name")
        names |= importlib.import_module(extension).get_config_funcs(state.config)
    if callable(config):
        config.__globals__.update(names)
        config()
    else:
        run_file(os.fspath(config), {"__name__": "__config__", **names})
    check_inputs_and_outputs(state)
    fill_in_defaults(state)
    return state.config


def parse_for_command(path: str, config_args: str = "") -> Message:
    """As the `paddle` command runs a config: modules in the working folder can be imported,
    nothing is written beside them, and any failure is a UserError."""
    sys.path.insert(0, os.getcwd())
    sys.dont_write_bytecode = True
    with user_code(path):
        return parse_config(path, config_args)
