"""Prediction and hand-written training loops in Python. See doc/python-api.md."""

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
