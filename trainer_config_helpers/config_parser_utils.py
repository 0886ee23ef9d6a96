"""Running a config from Python."""

from collections.abc import Callable

from paddle.config.runner import Config, parse_config
from paddle.config.state import Message, reset_state

__all__ = ["parse_network_config", "parse_optimizer_config", "parse_trainer_config", "reset_parser"]


def parse_trainer_config(trainer_conf: Config, config_arg_str: str = "") -> Message:
    """Runs a config, and returns its `TrainerConfig`.

    Args:
        trainer_conf: a path, or a function without arguments.
        config_arg_str: `NAME=VALUE,...`, for `get_config_arg`.
    """
    return parse_config(trainer_conf, config_arg_str)


def parse_network_config(network_conf: Config, config_arg_str: str = "") -> Message:
    """Runs a config, and returns its `ModelConfig`.

    Args:
        network_conf: a path, or a function without arguments.
        config_arg_str: `NAME=VALUE,...`, for `get_config_arg`.
    """
    return parse_config(network_conf, config_arg_str).model_config


def parse_optimizer_config(
    optimizer_conf: Callable[[], object], config_arg_str: str = ""
) -> Message:
    """Runs a function that calls `settings`, and returns the `OptimizationConfig`.

    Args:
        optimizer_conf: a function without arguments.
        config_arg_str: `NAME=VALUE,...`, for `get_config_arg`.
    """
    return parse_config(optimizer_conf, config_arg_str).opt_config


def reset_parser() -> None:
    """Starts an empty model, with the name counters and `default_*` values as new."""
    reset_state({})
