"""`Layer`, and the parts from which each layer type puts its `LayerConfig` together."""

from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from paddle.config.fields import as_list, positive, set_fields
from paddle.config.inputs import Bias, Input
from paddle.config.parameters import use_parameter
from paddle.config.state import PREDEFINED, Message, current, predefined
from paddle.errors import ConfigError, did_you_mean, user_line

Inputs = str | Input | Sequence[str | Input]


class LayerDraft:
    """A layer that has been added to the model, and whose type is filling in the rest.

    Attributes:
        config: its `LayerConfig`.
        inputs: its inputs as the user gave them.
        sources: the `LayerConfig` of each input.
    """

    def __init__(
        self,
        name: str,
        type: str,
        inputs: Inputs = (),
        device: int | None = None,
        active_type: str = "",
        **fields: Any,
    ) -> None:
        state = current()
        self.name = name
        if not isinstance(name, str) or not name or "@" in name:
            raise ConfigError(f"a layer's name must be a string without '@', not {name!r}")
        if name in state.layers:
            raise ConfigError(
                f"there is already a layer '{name}', made at {state.source_lines[name]}"
            )
        self.inputs = [Input(item) if isinstance(item, str) else item for item in as_list(inputs)]
        if not all(isinstance(item, Input) for item in self.inputs):
            self.fail("its inputs must be layer names, Input objects or projections")
        self.sources = [state.layer(item.input_layer_name) for item in self.inputs]

        self.device = state.default_device if device is None else device
        self.config: Message = state.model.layers.add(name=name, type=type)
        self.set(active_type=active_type, device=self.device, **fields)
        for item, source in zip(self.inputs, self.sources, strict=True):
            self.config.inputs.add(
                input_layer_name=source.name, input_layer_argument=item.input_layer_argument
            )
        state.layers[name] = self.config
        state.source_lines[name] = user_line()
        state.root.layer_names.append(name)

    def fail(self, problem: object) -> NoReturn:
        raise ConfigError(f"layer '{self.name}': {problem}") from None

    def set(self, **fields: Any) -> None:
        try:
            set_fields(self.config, **fields)
        except ConfigError as error:
            self.fail(error)

    def set_size(self, size: Any) -> int:
        self.set(size=positive(size, f"layer '{self.name}': size"))
        return int(self.config.size)

    def copy_geometry(self, source: Message) -> None:
        self.set(height=source.height, width=source.width, depth=source.depth)

    def require_inputs(self, least: int, most: float | None = None) -> None:
        """Exactly `least` inputs, unless `most` is given."""
        count = len(self.inputs)
        if count < least or count > (least if most is None else most):
            bound = "" if most is None else "at least " if count < least else "at most "
            self.fail(
                f"it takes {bound}{least if count < least else most or least} inputs, not {count}"
            )

    def require_size(self, index: int, size: int) -> None:
        if (source := self.sources[index]).size != size:
            self.fail(f"its input '{source.name}' must have size {size}, not {source.size}")

    def require_equal_sizes(self, *indices: int) -> int:
        """Of the given inputs, or else of all. Returns that size."""
        first, *others = [self.sources[i] for i in indices] or self.sources
        for other in others:
            if other.size != first.size:
                self.fail(
                    f"its inputs must have the same size, but '{first.name}' has {first.size} and '{other.name}' has {other.size}"
                )
        return int(first.size)

    def add_weight(self, index: int, dims: Sequence[int]) -> None:
        item = self.inputs[index]
        name = item.parameter_name or f"_{self.name}.w{index}"
        self.config.inputs[index].input_parameter_name = name
        self._use(name, dims, item.attributes, is_bias=False)

    def add_bias(self, bias: bool | Bias | None, size: int | None = None) -> None:
        """If `bias` asks for one. It is as wide as the layer, unless `size` is given."""
        if not bias:
            return
        if not isinstance(bias, bool | Bias):
            self.fail(f"bias must be True, False or a Bias, not {bias!r}")
        bias = bias if isinstance(bias, Bias) else Bias()
        name = self.config.bias_parameter_name = bias.parameter_name or f"_{self.name}.wbias"
        self._use(name, [1, size or self.config.size], bias.attributes, is_bias=True)

    def _use(
        self, name: str, dims: Sequence[int], attributes: dict[str, Any], is_bias: bool
    ) -> None:
        try:
            use_parameter(name, dims, self.device, attributes, is_bias=is_bias)
        except ConfigError as error:
            self.fail(error)


LayerMaker = TypeVar("LayerMaker", bound=Callable[..., LayerDraft])
LAYER_TYPES: dict[str, Callable[..., LayerDraft]] = {}


def layer_type(type: str, class_name: str | None = None) -> Callable[[LayerMaker], LayerMaker]:
    """Registers the function that makes layers of a type. v1 knew most as a class too."""

    def register(make: LayerMaker) -> LayerMaker:
        LAYER_TYPES[type] = make
        if class_name:
            PREDEFINED[class_name] = make
        return make

    return register


@predefined
def Layer(name: str, type: str, **arguments: Any) -> LayerDraft:
    """Adds a layer of the given type. The result's `config` is its `LayerConfig`.

    Example:
        Layer(name="hidden", type="fc", size=64, inputs="pixels", active_type="relu")
    """
    if type not in LAYER_TYPES:
        raise ConfigError(
            f"layer '{name}': type '{type}' is unknown or not built yet{did_you_mean(type, LAYER_TYPES)}"
        )
    return LAYER_TYPES[type](name=name, **arguments)
