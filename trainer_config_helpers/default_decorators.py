"""Decorators for helpers of your own.

`paddle.trainer_config_helpers.default_decorators` also has `wrap_name_default` and the other
`wrap_*` decorators, which fill in arguments that are absent or None.
"""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.state import current
from paddle.errors import ConfigError

from .activations import BaseActivation, TanhActivation
from .attrs import ExtraAttr, ParamAttr

__all__ = [
    "wrap_act_default",
    "wrap_bias_attr_default",
    "wrap_name_default",
    "wrap_param_attr_default",
    "wrap_param_default",
]

Helper = Callable[..., Any]
Decorator = Callable[[Helper], Helper]
Factory = Callable[[Helper], Any]


def replacing(names: Sequence[str], replace: Callable[[Helper, Any], Any]) -> Decorator:
    """Passes each named argument through `replace`, however it is given, or if it is not."""

    def decorate(helper: Helper) -> Helper:
        positions = list(inspect.signature(helper).parameters)

        @functools.wraps(helper)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            positional = list(arguments)
            for name in names:
                if name in positions[: len(positional)]:
                    index = positions.index(name)
                    positional[index] = replace(helper, positional[index])
                else:
                    keywords[name] = replace(helper, keywords.get(name))
            return helper(*positional, **keywords)

        return wrapper

    return decorate


def wrap_param_default(param_names: Sequence[str], default_factory: Factory) -> Decorator:
    """Defaults to `default_factory(helper)`."""
    return replacing(
        param_names, lambda helper, value: default_factory(helper) if value is None else value
    )


def wrap_name_default(name_prefix: str | None = None, name_param: str = "name") -> Decorator:
    """Defaults to `__PREFIX_N__`, with a counter of its own. PREFIX is the helper's name."""
    counter = object()
    return wrap_param_default(
        [name_param], lambda helper: current().next_name(name_prefix or helper.__name__, counter)
    )


def wrap_param_attr_default(
    param_names: Sequence[str] | None = None, default_factory: Factory | None = None
) -> Decorator:
    """`param_attr` defaults to `ParamAttr()`."""
    return wrap_param_default(
        param_names or ["param_attr"], default_factory or (lambda _: ParamAttr())
    )


def wrap_act_default(
    param_names: Sequence[str] | None = None, act: BaseActivation | None = None
) -> Decorator:
    """`act` defaults to tanh."""
    return wrap_param_default(param_names or ["act"], lambda _: act or TanhActivation())


def wrap_bias_attr_default(
    param_names: Sequence[str] | None = None,
    default_factory: Factory | None = None,
    has_bias: bool = True,
) -> Decorator:
    """A `bias_attr` of True becomes a bias of zeros, and so does None if `has_bias`."""
    factory = default_factory or (lambda _: ParamAttr(initial_std=0.0, initial_mean=0.0))

    def replace(helper: Helper, value: Any) -> Any:
        return factory(helper) if value is True or (value is None and has_bias) else value

    return replacing(param_names or ["bias_attr"], replace)


def layer_support(*attrs: str) -> Decorator:
    """A decorator for a helper of your own, which refuses a `layer_attr` with unsupported fields.

    Args:
        attrs: the names of the supported fields, besides `device`.
    """

    def decorate(helper: Helper) -> Helper:
        @functools.wraps(helper)
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            for value in [*arguments, *keywords.values()]:
                if isinstance(value, ExtraAttr) and (extra := {*value.attr} - {*attrs, "device"}):
                    raise ConfigError(
                        f"{helper.__name__} does not support {', '.join(sorted(extra))}"
                    )
            return helper(*arguments, **keywords)

        return wrapper

    return decorate
