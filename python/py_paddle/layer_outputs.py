"""What `getLayerOutputs` gives for a layer: a dict since v1's 0.10, and a matrix before that."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

BINARY_OPERATORS = "add floordiv matmul mod mul pow sub truediv".split()
OTHER_OPERATORS = "abs eq ge gt le lt ne neg pos".split()


class LayerOutputs(dict[str, Any]):
    """A string key gives "value", "id" or "prob". Anything else acts on the value matrix."""

    def _matrix(self) -> Any:
        return self["id"] if self["value"] is None else self["value"]

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if isinstance(key, str) else self._matrix()[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, str):
            super().__setitem__(key, value)
        else:
            self._matrix()[key] = value

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) if isinstance(key, str) else key in self._matrix()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(self._matrix(), name)

    def __len__(self) -> int:
        return len(self._matrix())

    def __iter__(self) -> Iterator[Any]:
        yield from self._matrix()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return (np.array if copy else np.asarray)(self._matrix(), dtype)

    def copy(self) -> "LayerOutputs":
        return LayerOutputs({k: None if v is None else v.copy() for k, v in self.items()})


def on_matrix(name: str, is_reflected: bool = False) -> Callable[..., Any]:
    function = getattr(operator, name)
    if is_reflected:
        return lambda self, other: function(other, self._matrix())
    return lambda self, *other: function(self._matrix(), *other)


for name in BINARY_OPERATORS + OTHER_OPERATORS:
    setattr(LayerOutputs, f"__{name}__", on_matrix(name))
for name in BINARY_OPERATORS:
    setattr(LayerOutputs, f"__r{name}__", on_matrix(name, is_reflected=True))
