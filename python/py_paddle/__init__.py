"""Prediction and hand-written training loops in Python. See doc/how-to/use-py-paddle.md."""

from paddle.system_libraries import complaint_about

try:
    import py_paddle._native  # noqa: F401
except ImportError as error:
    if error.path and (complaint := complaint_about(error.path)):
        raise ImportError(complaint) from None
    raise

from py_paddle import swig_paddle, util
from py_paddle.dataprovider_converter import DataProviderConverter, DataProviderWrapperConverter
from py_paddle.util import loadParameterFile

__all__ = [
    "DataProviderConverter",
    "DataProviderWrapperConverter",
    "loadParameterFile",
    "swig_paddle",
    "util",
]
