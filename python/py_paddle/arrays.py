"""What matrices and vectors have in common.

Those that a caller makes are NumPy arrays, whatever `useGpu` says. A batch is copied to the GPU as
it is run.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from paddle.host.packing import BadValue, plain_array, shown
from py_paddle.flags import isUsingGpu

Array = NDArray[Any]


def accepted(array: object, dtype: type, axes: int) -> Array:
    if isinstance(array, np.ndarray):
        if array.dtype == dtype and array.ndim == axes and array.flags.c_contiguous:
            return plain_array(array)
        order = "" if array.flags.c_contiguous else " that is not contiguous"
        found = f"one of {array.dtype} with shape {array.shape}{order}"
    else:
        found = type(array).__name__
    raise TypeError(
        f"expected a C-contiguous {axes}-dimensional array of {np.dtype(dtype)}, but got {found}"
    )


def refuse_masked_rows(data: Any) -> None:
    """NumPy drops the masks of arrays that it finds in a list."""
    if isinstance(data, np.ma.MaskedArray):
        plain_array(data)
    elif isinstance(data, list | tuple) and not {*map(type, data)} <= {float, int, np.float32}:
        for row in data:
            refuse_masked_rows(row)


def converted(data: Any, dtype: type) -> Array:
    """A new array of the same numbers. Unlike NumPy, it refuses to make any up."""
    try:
        refuse_masked_rows(data)
        given = plain_array(data)
        if given.dtype.kind == "O":  # Such as a Fraction, or None, which NumPy takes for NaN.
            given = np.array([float(item) for item in given.flat]).reshape(given.shape)
        array: Array = given.astype(dtype)
    except BadValue:
        raise
    except (TypeError, ValueError, OverflowError, np.ma.MaskError):
        raise BadValue(f"expected numbers in rows of one length, but got {shown(data)}") from None
    if dtype is np.int32 and not np.array_equal(array, given):
        raise BadValue(f"expected integers of 32 bits, but got {shown(data)}")
    return array


def on_gpu(useGpu: bool | None) -> bool:
    return isUsingGpu() if useGpu is None else bool(useGpu)
