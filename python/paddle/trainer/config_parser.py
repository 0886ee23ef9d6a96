"""v1's entry to the config language: `parse_config`, `logger` and the low-level names."""

from paddle.config.runner import Config, parse_config
from paddle.config.state import PREDEFINED
from paddle.log import logger


def parse_config_and_serialize(config: Config, config_arg_str: str | None = "") -> bytes:
    return bytes(parse_config(config, config_arg_str).SerializeToString())


globals().update(PREDEFINED)
__all__ = ["logger", "parse_config", "parse_config_and_serialize"]
__all__ += list(PREDEFINED)
