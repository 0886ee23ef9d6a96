"""Helpers that add several layers at once, and `inputs` and `outputs`."""

import inspect

from ..layers.dense.elementwise import dropout_layer as dropout_layer  # It was here in v1's 0.9.
from .attention import *
from .image import *
from .inputs_outputs import *
from .recurrent import *
from .sequence import *
from .tabular import *
from .transformer import *

__all__ = [k for k, v in globals().items() if not k.startswith("_") and not inspect.ismodule(v)]
