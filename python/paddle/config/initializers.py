"""`ParamAttr(initializer=f)`: a parameter's starting values are `f(its name)`.

A config holds only a number for the function, which stays in the process that ran the config. It
is called when the values are needed, and so never for a parameter that is loaded.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt

from paddle.config.initial_file import InitialFileReader
from paddle.config.parameters import INITIALIZERS, InitialFile
from paddle.config.state import Message
from paddle.errors import ConfigError
from paddle.tracebacks import user_code


def squeeze(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(dim for dim in shape if dim != 1)


def as_parameter_values(
    result: Any, parameter: Message, source: str = "it returned"
) -> npt.NDArray[np.float32]:
    if isinstance(result, np.ma.MaskedArray) and np.any(result.mask):
        raise ConfigError("it returned a masked array; fill it first")
    values = np.asarray(result)
    if values.dtype.kind not in "biuf":
        raise ConfigError(f"it must return an array of numbers, not {type(result).__name__}")
    # Any other shape of the right size is probably a transpose. Filters have no dims.
    dims = tuple(parameter.dims)
    fits = (
        len(squeeze(values.shape)) <= 1
        or not dims
        or squeeze(values.shape) == squeeze(dims)
        or values.shape == (dims[0], parameter.size // dims[0])
    )
    if values.size != parameter.size or not fits:
        raise ConfigError(
            f"{source} the shape {list(values.shape)}, but the parameter has "
            f"{list(dims) or [parameter.size]}"
        )
    with np.errstate(over="ignore"):
        flat = np.ascontiguousarray(values, np.float32).reshape(-1)
    if not (is_finite := np.isfinite(flat)).all():
        index = int(is_finite.argmin())
        raise ConfigError(f"element {index} is {values.flat[index]}, which is no finite float32")
    return flat


def initial_values(parameter: Message, columns: Sequence[Message] = ()) -> npt.NDArray[np.float32]:
    """Calls the parameter's initializer, for its values, flat. Any failure is a UserError."""
    with user_code(f"the initializer of parameter '{parameter.name}'"):
        number = parameter.initializer
        if number >= len(INITIALIZERS) or INITIALIZERS[number][0] != parameter.name:
            raise ConfigError("a compiled config does not hold it; give the Python config")
        function = INITIALIZERS[number][1]
        if isinstance(function, InitialFile):
            values = InitialFileReader(function.path).values(parameter, columns)
            return as_parameter_values(values, parameter, f"{function.path} has")
        return as_parameter_values(function(parameter.name), parameter)
