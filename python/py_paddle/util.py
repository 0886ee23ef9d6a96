"""Reading a parameter file without a machine."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np

from py_paddle.arrays import Array

HEADER = struct.Struct("<iIQ")


def loadParameterFile(file: str | os.PathLike[str] | BinaryIO) -> Array:
    """The values as they are stored, flat."""
    data = Path(file).read_bytes() if isinstance(file, str | os.PathLike) else file.read()
    _, size, count = HEADER.unpack_from(data.ljust(HEADER.size, b"\0"))
    if size not in (4, 8) or len(data) < HEADER.size + size * count:
        raise ValueError(f"{file} is not a parameter file, or is cut short")
    return np.frombuffer(data, f"<f{size}", count, HEADER.size).copy()
