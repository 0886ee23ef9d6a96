"""Imports pyarrow, which is the `parquet` extra."""

import functools
import importlib
from typing import Any

from paddle.errors import UserError
from paddle.installation import use_active_environment

OLDEST_VERSION = 18
HOW_TO_INSTALL = (
    f"Run `pip install 'pyarrow>={OLDEST_VERSION}'` or, if you built with make, `make extras` in "
    "the project's folder"
)


@functools.cache
def pyarrow() -> Any:
    """The package, with its `compute` module loaded."""
    use_active_environment()
    need = "Parquet files, Arrow files and frames need the Python package pyarrow"
    try:
        package = importlib.import_module("pyarrow")
        importlib.import_module("pyarrow.compute")
    except ImportError as error:
        raise UserError(f"{need} ({error}). {HOW_TO_INSTALL}") from None
    if int(package.__version__.partition(".")[0]) < OLDEST_VERSION:
        raise UserError(f"{need}, and {package.__version__} is too old. {HOW_TO_INSTALL}")
    return package
