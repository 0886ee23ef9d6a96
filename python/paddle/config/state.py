"""The config that is being built, and the names that every config file starts with."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar

from paddle.errors import ConfigError, did_you_mean
from paddle.proto.TrainerConfig_pb2 import TrainerConfig
from paddle.python2.strings import as_unicode

Message = Any  # Of a class that protobuf generates.
Definition = TypeVar("Definition", bound=Callable[..., Any])

PREDEFINED: dict[str, Any] = {}


def predefined(definition: Definition) -> Definition:
    """Lets a config file use a function or class without importing it."""
    PREDEFINED[definition.__name__] = definition
    return definition


@dataclass
class Scope:
    """The root of the model, or a recurrent group that is open."""

    model: Message  # Its `SubModelConfig`.
    name: str = ""
    suffix: str = ""  # What names gain in it: `@G`, or `@G@P` within a group P.
    outputs: list[str] = field(default_factory=list)
    outer_layers: list[Any] = field(default_factory=list)  # The `LayerOutput`s that enter it.


class ConfigState:
    def __init__(self, arguments: dict[str, str]) -> None:
        self.config: Message = TrainerConfig()
        self.model: Message = self.config.model_config
        self.model.type = "nn"
        self.root: Message = self.model.sub_models.add(name="root", is_recurrent_layer_group=False)
        self.scopes = [Scope(self.root)]  # From the outside in.

        self.arguments = arguments
        self.arguments_read: set[str] = set()
        self.imported_texts: dict[str, bytes] = {}  # By their names in a checkpoint.
        self.table_schema: Message | None = None  # See table_sizes.py.
        self.usage_ratio = 1.0
        self.parameter_defaults: dict[str, Any] = {}
        self.unused_defaults: list[str] = []  # Those that no parameter has taken yet.
        self.initializers: dict[str, Callable[[str], Any]] = {}  # By parameter.
        self.default_device: int | None = None
        self.compact_func: Callable[[str], tuple[bool, str, bool]] | None = None

        self.layers: dict[str, Message] = {}  # By full name.
        self.layer_outputs: list[Any] = []  # What the helpers have returned.
        self.input_types: dict[str, Any] = {}  # By data layer, for paddle.v2.
        self.parameters: dict[str, Message] = {}
        self.source_lines: dict[str, str] = {}  # By layer.
        self.listing_lines: dict[str, str] = {}  # Where each input and output was declared.
        self.parameter_lines: dict[str, str] = {}
        self.setting_lines: dict[str, str] = {}  # By field of the `OptimizationConfig`.
        self.default_lines: dict[str, str] = {}  # By field of a `ParameterConfig`.
        self.evaluator_lines: list[str] = []
        self.last_steps: list[Callable[[], None]] = []  # Called once the config has run.
        self.is_strict = False  # Whether a setting with no effect is an error.
        self.without_effect: list[str] = []  # See no_effect.py.
        self._unnamed_calls: Counter[Hashable] = Counter()

    @property
    def scope(self) -> Scope:
        return self.scopes[-1]

    def full_name(self, name: str) -> str:
        return as_unicode(f"{name}{self.scope.suffix}")

    def layer(self, name: str, scope: Scope | None = None) -> Message:
        """The layer that `name` means in a scope, by default the innermost."""
        scope = scope or self.scope
        if not isinstance(name, str):
            raise ConfigError(f"expected the name of a layer, but got {name!r}")
        name = as_unicode(name)
        if "@" not in name and name + scope.suffix in self.layers:
            return self.layers[name + scope.suffix]

        missing = f"there is no layer '{name}'" + (f" in group '{scope.name}'" * bool(scope.name))
        if namesakes := [full for full in self.layers if name in (full, full.partition("@")[0])]:
            raise ConfigError(
                f"{missing}. '{namesakes[0]}' is out of reach: a layer enters a group as an "
                "in-link or a boot layer, and leaves it as an out-link"
            )
        names = [full.removesuffix(scope.suffix) for full in scope.model.layer_names]
        raise ConfigError(missing + did_you_mean(name, names))

    def next_name(self, prefix: str, counter: Hashable = None) -> str:
        """`__PREFIX_N__`. Each prefix counts by itself, unless a counter is named."""
        key = prefix if counter is None else counter
        self._unnamed_calls[key] += 1
        return f"__{prefix}_{self._unnamed_calls[key] - 1}__"


_current = ConfigState({})


def current() -> ConfigState:
    return _current


def reset_state(arguments: dict[str, str]) -> ConfigState:
    global _current
    _current = ConfigState(arguments)
    return _current


@contextmanager
def separate_state() -> Iterator[ConfigState]:
    """An empty config, after which the current one goes on."""
    global _current
    outer = _current
    try:
        yield reset_state({})
    finally:
        _current = outer
