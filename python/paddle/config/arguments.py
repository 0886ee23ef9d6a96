"""Config arguments: `--config_args=a=1,b=x` on one side, `get_config_arg` on the other."""

from collections.abc import Callable, Iterable
from typing import Any

from paddle.config.no_effect import note_problem
from paddle.config.state import current, predefined
from paddle.errors import ConfigError, did_you_mean

BOOLEANS = {"1": True, "true": True, "True": True, "0": False, "false": False, "False": False}
# What the trainer's flags tell every config.
FROM_FLAGS = {"trainer_id", "local", "with_cost", "use_gpu", "parallel_nn", "use_mkldnn"}
FROM_FLAGS |= {"cudnn_version"}


def parse_arguments(text: str | None) -> dict[str, str]:
    arguments = {}
    for piece in text.split(",") if text else []:
        if piece.count("=") != 1:
            raise ConfigError(
                f"config_args must be NAME=VALUE,NAME=VALUE, but one piece is '{piece}'"
            )
        name, _, arguments[name] = piece.partition("=")
    return arguments


def check_arguments_read(names: Iterable[str]) -> None:
    read = current().arguments_read
    for name in sorted({*names} - read - FROM_FLAGS):
        advice = did_you_mean(name, read) or "; remove it, or call get_config_arg for it"
        note_problem(f"the config never reads '{name}' from --config_args{advice}", line="")


@predefined
def get_config_arg(name: str, type: Callable[[Any], Any], default: Any = None) -> Any:
    """The config argument `name` converted by `type`, or `type(default)` if it was not given.

    A bool is one of 1, true, True, 0, false and False, and its default is returned as it is.

    Example:
        hidden_size = get_config_arg("hidden_size", int, 128)
    """
    state = current()
    state.arguments_read.add(name)
    text = state.arguments.get(name)
    try:
        if type is bool:
            return BOOLEANS[text] if text else default
        return type(default if text is None else text)
    except (KeyError, TypeError, ValueError):
        kind = getattr(type, "__name__", type)
        if text is None:
            raise ConfigError(
                f"config argument '{name}' is not given, and its default {default!r} is no {kind}"
            ) from None
        raise ConfigError(f"config argument '{name}' is '{text}', which is no {kind}") from None
