"""The entry to the config language: `parse_config`, `logger` and the low-level names."""

import os
import sys
from typing import Any

import paddle.trainer_config_helpers  # noqa: F401  It declares the layer types.
from paddle.config.runner import Config, parse_config
from paddle.config.state import PREDEFINED, Message
from paddle.installation import use_active_environment
from paddle.log import logger
from paddle.python2 import loading
from paddle.tracebacks import user_code


def parse_config_and_serialize(config: Config, config_arg_str: str | None = "") -> bytes:
    return bytes(parse_config(config, config_arg_str).SerializeToString())


def parse_for_command(path: str, config_args: str = "", **checks: Any) -> Message:
    """`parse_config` as the `paddle` command runs it, with `checks` as its keyword arguments.

    The config can import from the working folder and from an active virtual environment, and any
    failure is a UserError.
    """
    sys.path.insert(0, os.getcwd())
    use_active_environment()
    loading.use_surrogateescape()
    with user_code(path):
        return parse_config(path, config_args, **checks)


globals().update(PREDEFINED)
__all__ = ["logger", "parse_config", "parse_config_and_serialize"]
__all__ += list(PREDEFINED)
