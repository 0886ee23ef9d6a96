"""Evaluators: metrics that are logged beside the cost. They return nothing."""

from . import base, metrics, printers
from .base import *
from .metrics import *
from .printers import *

__all__: list[str] = []
__all__ += base.__all__
__all__ += metrics.__all__
__all__ += printers.__all__
