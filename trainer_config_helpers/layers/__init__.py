"""The layer helpers, a module for each family. Each adds a layer and returns its `LayerOutput`."""

import importlib
import pkgutil

from ..default_decorators import layer_support
from ..layer_base import LayerOutput

__all__ = ["LayerOutput", "layer_support"]

for found in pkgutil.iter_modules(__path__):
    family = importlib.import_module(f"{__name__}.{found.name}")
    globals().update({name: getattr(family, name) for name in family.__all__})
    __all__ += family.__all__
