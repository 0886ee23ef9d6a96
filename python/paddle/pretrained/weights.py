"""Reads a model's tensors from one safetensors file or several, as float32."""

import functools
import json
import math
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from paddle.errors import ConfigError
from paddle.pretrained import hub
from paddle.pretrained.libraries import library
from paddle.pretrained.settings import Settings

SINGLE_FILE = "model.safetensors"
INDEX_FILE = "model.safetensors.index.json"
HEADER_LENGTH = struct.Struct("<Q")

# NumPy has only the first three. The others are read as their bits.
STORED_AS = {
    "F64": "<f8",
    "F32": "<f4",
    "F16": "<f2",
    "BF16": "<u2",
    "F8_E5M2": "u1",
    "F8_E4M3": "u1",
}

Floats = NDArray[np.float32]


def e4m3_values() -> Floats:
    """The value of each byte: a sign, four bits of exponent with the bias 7, three of fraction."""
    exponent, fraction = np.divmod(np.arange(128), 8)
    sizes = ((exponent > 0) + fraction / 8) * 2.0 ** (np.maximum(exponent, 1) - 7)
    sizes[-1] = np.nan
    return np.array([*sizes, *-sizes], np.float32)


def as_float32(stored: NDArray[Any], type: str) -> Floats:
    if type == "BF16":
        return np.left_shift(stored, 16, dtype=np.uint32).view(np.float32)
    if type == "F8_E5M2":
        return np.left_shift(stored, 8, dtype=np.uint16).view(np.float16).astype(np.float32)
    if type == "F8_E4M3":
        return np.asarray(e4m3_values()[stored], np.float32)
    with np.errstate(over="ignore"):
        return stored.astype(np.float32, copy=False)


def transposed(matrix: Floats) -> Floats:
    """A contiguous transpose. It goes by strips that fit in the cache, which is much faster."""
    result = np.empty(matrix.shape[::-1], np.float32)
    for row in range(0, len(matrix), 64):
        result[:, row : row + 64] = matrix[row : row + 64].T
    return result


class StoredTensor(NamedTuple):
    name: str
    path: Path
    type: str
    shape: list[int]
    offset: int

    def read(self) -> Floats:
        stored = np.fromfile(
            self.path, STORED_AS[self.type], math.prod(self.shape), offset=self.offset
        )
        return as_float32(stored, self.type).reshape(self.shape)


def tensors_in(path: Path) -> list[StoredTensor]:
    """The library checks the file. It cannot give NumPy every type, so the bytes are read here."""
    safetensors = library("safetensors")
    try:
        with safetensors.safe_open(path, "numpy") as checked, path.open("rb") as file:
            header = json.loads(file.read(*HEADER_LENGTH.unpack(file.read(HEADER_LENGTH.size))))
            entries = {name: header[name] for name in checked.keys()}  # noqa: SIM118
            return [
                StoredTensor(name, path, e["dtype"], e["shape"], file.tell() + e["data_offsets"][0])
                for name, e in entries.items()
            ]
    except (OSError, safetensors.SafetensorError) as error:
        raise ConfigError(f"{path.name} cannot be read: {error}") from None


def weight_files(source: str) -> list[Path]:
    folder = hub.folder_with(source)
    if not (folder / SINGLE_FILE).is_file() and not (folder / INDEX_FILE).is_file():
        hub.folder_with(source, [SINGLE_FILE, INDEX_FILE])
    if (folder / SINGLE_FILE).is_file():
        return [folder / SINGLE_FILE]
    if (index := hub.read_if_present(folder / INDEX_FILE)) is None:
        raise ConfigError(
            f"it has no {SINGLE_FILE} or {INDEX_FILE}. A pickle such as pytorch_model.bin is never "
            "loaded, since it could run code"
        )
    shards = Settings.parse(INDEX_FILE, index).section("weight_map").values.values()
    names = sorted(set(map(str, shards)))
    for name in names:
        if Path(name).name != name or not name.endswith(".safetensors"):
            raise ConfigError(
                f"{INDEX_FILE} lists '{name}', which is no safetensors file beside it"
            )
    hub.folder_with(source, names)
    for name in names:
        if not (folder / name).is_file():
            raise ConfigError(f"it has no {name}, which {INDEX_FILE} lists")
    return [folder / name for name in names]


class Weights:
    """Nothing is fetched or opened until a tensor is asked for."""

    def __init__(self, source: str) -> None:
        self.source = source

    @functools.cached_property
    def tensors(self) -> dict[str, StoredTensor]:
        return {each.name: each for path in weight_files(self.source) for each in tensors_in(path)}

    def has(self, names: Sequence[str]) -> bool:
        return any(name in self.tensors for name in names)

    def find(self, names: Sequence[str], shape: Sequence[int]) -> StoredTensor:
        """The tensor that has one of these names. It must have that shape."""
        if not self.has(names):
            raise ConfigError(f"its weights have no tensor '{names[0]}'")
        tensor = next(self.tensors[name] for name in names if name in self.tensors)
        subject = f"tensor '{tensor.name}' in {tensor.path.name}"
        if tensor.type not in STORED_AS:
            raise ConfigError(f"{subject} has the type {tensor.type}, which is not supported")
        if tensor.shape != list(shape):
            raise ConfigError(
                f"{subject} has the shape {tensor.shape}, but config.json implies {list(shape)}"
            )
        return tensor
