"""Helpers that add several layers at once, a module for each family; `inputs` and `outputs`."""

import importlib
import pkgutil

__all__: list[str] = []

for found in pkgutil.iter_modules(__path__):
    family = importlib.import_module(f"{__name__}.{found.name}")
    globals().update({name: getattr(family, name) for name in family.__all__})
    __all__ += family.__all__
