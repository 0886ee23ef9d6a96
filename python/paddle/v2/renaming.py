"""Most of v2's modules hold v1's helpers under shorter names."""

from collections.abc import Mapping
from types import ModuleType
from typing import Any


def renamed(
    module: ModuleType, suffix: str = "", exceptions: Mapping[str, str] | None = None
) -> dict[str, Any]:
    """The module's public members, by their names without `suffix`."""
    names = {name: name.removesuffix(suffix) for name in module.__all__} | dict(exceptions or {})
    return {new: getattr(module, old) for old, new in names.items()}
