"""Imports the libraries of the `pretrained` extra, which only some configs need."""

import functools
import importlib
from typing import Any

from paddle.errors import ConfigError
from paddle.installation import use_active_environment


@functools.cache
def library(name: str) -> Any:
    use_active_environment()
    try:
        return importlib.import_module(name)
    except ImportError as error:
        raise ConfigError(
            f"pretrained models need the Python package {name} ({error}). In the project's folder "
            "run `make extras` if you built with make, or else `pip install '.[pretrained]'`"
        ) from None
