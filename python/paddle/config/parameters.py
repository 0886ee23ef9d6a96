"""Parameters: their creation, sharing by name, and the `default_*` functions."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from paddle.config.fields import as_list, bind_arguments, positive_int, set_fields
from paddle.config.no_effect import no_effect
from paddle.config.state import PREDEFINED, ConfigState, Message, current, predefined
from paddle.errors import ConfigError
from paddle.proto.ParameterConfig_pb2 import ParameterConfig, ParameterUpdaterHookConfig
from paddle.tracebacks import user_line

Dims = Sequence[int] | int  # A number is the size of a parameter that has no dims.


class InitialFile(NamedTuple):
    """Stands for an initializer that reads this file."""

    path: str


# Each with its parameter's name. `ParameterConfig.initializer` is an index into this list.
INITIALIZERS: list[tuple[str, Callable[[str], Any] | InitialFile]] = []

ATTRIBUTES = [*ParameterConfig.DESCRIPTOR.fields_by_name, "parameter_name"]

# Groups of attributes, in the order in which v1 takes them by position.
RATES = ["learning_rate", "momentum", "decay_rate", "decay_rate_l1"]
INITIAL = ["initial_mean", "initial_std", "initial_strategy", "initial_smart"]
UPDATES = [
    "num_batches_regularization",
    "sparse_remote_update",
    "sparse_update",
    "gradient_clipping_threshold",
]
PARAMETER_ORDER = [*RATES, *INITIAL, *UPDATES]
PARAMETER_ORDER += [
    "sparse",
    "format",
    "need_compact",
    "is_static",
    "is_shared",
    "update_hooks",
    "initializer",
]

STATIC_IGNORES = [*RATES, "gradient_clipping_threshold", "update_hooks"]

INITIAL_DEFAULTS = {
    "initial_mean": 0,
    "initial_std": 0.01,
    "initial_strategy": 0,
    "initial_smart": False,
}


def default_setter(field: str) -> Callable[[Any], None]:
    def set_default(val: Any) -> None:
        state = current()
        if val == state.parameter_defaults.get(field, INITIAL_DEFAULTS.get(field)):
            return
        if field in state.unused_defaults:
            state.unused_defaults.remove(field)
            if val is None:
                reason, line = f"since {user_line()} clears it", state.default_lines[field]
                no_effect(f"the default {field}", reason, "move it below that line", line)
        if val:
            state.unused_defaults.append(field)
        state.parameter_defaults[field] = val
        state.default_lines[field] = user_line()

    set_default.__name__ = set_default.__qualname__ = f"default_{field}"
    set_default.__doc__ = f"Sets `{field}` for later parameters that do not give their own."
    PREDEFINED[set_default.__name__] = set_default
    return set_default


default_initial_mean = default_setter("initial_mean")
default_initial_std = default_setter("initial_std")
default_initial_strategy = default_setter("initial_strategy")
default_initial_smart = default_setter("initial_smart")
default_momentum = default_setter("momentum")
default_decay_rate = default_setter("decay_rate")
default_gradient_clipping_threshold = default_setter("gradient_clipping_threshold")
default_num_batches_regularization = default_setter("num_batches_regularization")
default_update_hooks = default_setter("update_hooks")


@predefined
def default_device(val: int | None) -> None:
    """Sets the device of later layers, and so of their parameters."""
    current().default_device = val


@predefined
def default_compact_func(val: Callable[[str], tuple[bool, str, bool]] | None) -> None:
    """`val(name)` gives `is_sparse`, `format` and `need_compact` for each later parameter."""
    current().compact_func = val


@predefined
def ParameterHook(
    type: str, sparsity_ratio: float | None = None, mask_filename: str | None = None
) -> Message:
    """A hook for `update_hooks`. "pruning" keeps the largest 1 - `sparsity_ratio` of a weight."""
    if type != "pruning":
        raise ConfigError(f"unknown hook type '{type}'; the only one is 'pruning'")
    if mask_filename is not None:
        raise ConfigError("pruning by mask_filename is gone since v1's 0.11; give sparsity_ratio")
    hook = ParameterUpdaterHookConfig(type=type)
    set_fields(hook, sparsity_ratio=sparsity_ratio)
    if not 0 <= hook.sparsity_ratio <= 1:
        raise ConfigError(f"sparsity_ratio must be from 0 to 1, not {sparsity_ratio}")
    return hook


def check_attributes(parameter: Message, given: dict[str, Any]) -> None:
    """Reports the attributes of a new parameter that its other attributes override."""
    state, on_parameter = current(), f"on parameter '{parameter.name}'"
    if parameter.is_static:
        for field in STATIC_IGNORES:
            if given.get(field):
                no_effect(field, f"{on_parameter}, which is static", "remove one of the two")
    if parameter.initial_smart and given.get("initial_std"):
        no_effect("initial_std", f"{on_parameter}, beside initial_smart", "remove one of the two")

    is_drawn_by_default = not parameter.initial_smart and "initializer" not in given
    overridden = {
        field
        for field in ("initial_mean", "initial_std")
        if field in given or not is_drawn_by_default
    }
    state.unused_defaults = [field for field in state.unused_defaults if field in overridden]


def check_shared(parameter: Message, attributes: dict[str, Any]) -> None:
    """Reports the attributes that a later use of a shared parameter gives, if the first use
    differs.
    """
    state = current()
    # With initial_smart a helper says that the user gave no starting values.
    unwritten = INITIAL if "initial_smart" in attributes else []
    for field, value in attributes.items():
        if field == "initializer":
            differs = code_of(value) != code_of(state.initializers.get(parameter.name))
        elif field == "update_hooks":
            differs = hooks_in(value) != list(parameter.update_hooks)
        else:
            differs = field not in unwritten and value != getattr(parameter, field, value)
        if differs and field not in ("initial_strategy", "sparse_remote_update", "is_shared"):
            first = state.parameter_lines[parameter.name]
            reason = f"on parameter '{parameter.name}', whose first use fixed its attributes"
            no_effect(field, reason, f"give it there, at {first}")


def code_of(function: Any) -> Any:
    """What identifies an initializer: a lambda is a new function each time that its line runs."""
    return getattr(function, "__code__", function)


def hooks_in(given: Any) -> list[Message]:
    return [
        hook
        for item in as_list(given or [])
        for hook in as_list(item() if callable(item) else item)
    ]


@predefined
def Parameter(
    name: str,
    size: int,
    device: int | None,
    dims: Sequence[int] | None,
    *more: Any,
    **attributes: Any,
) -> None:
    """Creates a parameter at once. Layers that name it later share it.

    Example:
        Parameter("table", 6000, None, [100, 60], is_static=True)
    """
    state = current()
    if name in state.parameters:
        raise ConfigError(f"there is already a parameter '{name}'")
    size = positive_int(size, f"parameter '{name}': size")
    if dims and math.prod(dims) != size:
        raise ConfigError(f"parameter '{name}' has size {size}, but its dims are {list(dims)}")
    given = bind_arguments(PARAMETER_ORDER, more, attributes, [*ATTRIBUTES, "nnz"])
    fields = {**INITIAL_DEFAULTS, **state.parameter_defaults, **given}
    if (initializer := fields.pop("initializer", None)) is not None:
        if not callable(initializer) and not isinstance(initializer, InitialFile):
            raise ConfigError(
                f"parameter '{name}': initializer must be a function from its name to its values, "
                f"not {type(initializer).__name__}"
            )
        state.initializers[name] = initializer
    is_sparse = any([fields.pop("sparse", None), fields.pop("nnz", None), fields.get("format")])
    if state.compact_func:
        fields["is_sparse"], fields["format"], fields["need_compact"] = state.compact_func(name)
    if is_sparse or fields.get("is_sparse"):
        raise ConfigError(
            f"parameter '{name}': weights that are stored sparsely (is_sparse) are not supported; "
            "for a sparse input, use sparse_update"
        )
    hooks = hooks_in(fields.pop("update_hooks", None))

    parameter = state.parameters[name] = state.model.parameters.add()
    set_fields(parameter, name=name, size=size, device=device, dims=dims, **fields)
    parameter.update_hooks.extend(hooks)
    state.parameter_lines[name] = user_line()
    check_attributes(parameter, given)
    if parameter.initial_smart:
        parameter.initial_mean = 0
        parameter.initial_std = 1 / math.sqrt(dims[0] if dims else size)
    if parameter.sparse_remote_update:
        state.config.opt_config.use_sparse_remote_updater = True

    if parameter.momentum and parameter.decay_rate_l1:
        raise ConfigError(
            f"parameter '{name}' cannot have both momentum and l1_rate; give it momentum=0"
        )
    if parameter.is_static and (parameter.sparse_update or parameter.sparse_remote_update):
        raise ConfigError(f"parameter '{name}' cannot have both is_static and sparse_update")


def use_parameter(
    name: str, dims: Dims, device: int | None, attributes: dict[str, Any], *, is_bias: bool
) -> None:
    """Creates the parameter, or shares it if the name is taken. Its first use fixes the rest."""
    size, dims = (dims, []) if isinstance(dims, int) else (math.prod(dims), dims)
    shared = current().parameters.get(name)
    if shared is None:
        Parameter(name, size, device, dims, **attributes)
    elif shared.size != size or (not is_bias and list(shared.dims) != list(dims)):
        raise ConfigError(
            f"parameter '{name}' has the shape {list(shared.dims) or shared.size}, "
            f"but here it would need {list(dims) or size}"
        )
    else:
        check_shared(shared, attributes)


def register_initializers(state: ConfigState) -> None:
    for name, function in state.initializers.items():
        state.parameters[name].initializer = len(INITIALIZERS)
        INITIALIZERS.append((name, function))
