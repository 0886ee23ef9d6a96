"""What matrices and vectors have in common.

Those that a caller makes are NumPy arrays, whatever `useGpu` says. A batch is copied to the GPU as
it is run.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from py_paddle.flags import isUsingGpu

Array = NDArray[Any]


def accepted(array: object, dtype: type, axes: int) -> Array:
    if isinstance(array, np.ndarray):
        if array.dtype == dtype and array.ndim == axes and array.flags.c_contiguous:
            return array
        order = "" if array.flags.c_contiguous else " that is not contiguous"
        found = f"one of {array.dtype} with shape {array.shape}{order}"
    else:
        found = type(array).__name__
    raise TypeError(
        f"expected a C-contiguous {axes}-dimensional array of {np.dtype(dtype)}, but got {found}"
    )


def on_gpu(useGpu: bool | None) -> bool:
    return isUsingGpu() if useGpu is None else bool(useGpu)
