"""The config that is being built, and the names that every config file starts with."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from paddle.errors import ConfigError, did_you_mean
from paddle.proto.TrainerConfig_pb2 import TrainerConfig

Message = Any  # Of a class that protobuf generates.
Definition = TypeVar("Definition", bound=Callable[..., Any])

PREDEFINED: dict[str, Any] = {}


def predefined(definition: Definition) -> Definition:
    """Lets a config file use a function or class without importing it."""
    PREDEFINED[definition.__name__] = definition
    return definition


class ConfigState:
    def __init__(self, arguments: dict[str, str]) -> None:
        self.config: Message = TrainerConfig()
        self.model: Message = self.config.model_config
        self.model.type = "nn"
        self.root: Message = self.model.sub_models.add(name="root", is_recurrent_layer_group=False)

        self.arguments = arguments
        self.arguments_read: set[str] = set()
        self.usage_ratio = 1.0
        self.parameter_defaults: dict[str, Any] = {}
        self.default_device: int | None = None

        self.layers: dict[str, Message] = {}
        self.parameters: dict[str, Message] = {}
        self.source_lines: dict[str, str] = {}  # By layer.
        self._unnamed_calls: Counter[Hashable] = Counter()

    def layer(self, name: str) -> Message:
        if name not in self.layers:
            raise ConfigError(f"there is no layer '{name}'{did_you_mean(name, self.layers)}")
        return self.layers[name]

    def next_name(self, prefix: str, counter: Hashable = None) -> str:
        """`__PREFIX_N__`. Each prefix counts by itself, unless a counter is named."""
        key = prefix if counter is None else counter
        self._unnamed_calls[key] += 1
        return f"__{prefix}_{self._unnamed_calls[key] - 1}__"


_current = ConfigState({})


def current() -> ConfigState:
    return _current


def start_afresh(arguments: dict[str, str]) -> ConfigState:
    global _current
    _current = ConfigState(arguments)
    return _current
