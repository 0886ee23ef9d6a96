"""`Layer`, the registry of layer types, and the `LayerBuilder` that their declarations use."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NoReturn, TypeVar

from paddle.config.fields import as_list, positive_int, set_fields
from paddle.config.inputs import Bias, Input
from paddle.config.no_effect import no_effect
from paddle.config.parameters import Dims, use_parameter
from paddle.config.state import PREDEFINED, Message, current, predefined
from paddle.errors import ConfigError, about, did_you_mean
from paddle.log import logger
from paddle.proto.ModelConfig_pb2 import LayerConfig
from paddle.python2.strings import as_unicode
from paddle.tracebacks import user_line

Inputs = str | Input | Sequence[str | Input]
Shape = TypeVar("Shape")

COMMON_FIELDS = {"active_type", "drop_rate", "error_clipping_threshold", "device"}
COMMON_FIELDS |= {"height", "width", "depth"}
TYPES_THAT_READ = {
    "coeff": ("multi_class_cross_entropy_with_selfnorm", "nce"),
    "select_first": ("seqlastins", "max", "average"),
    "shared_biases": ("mixed", "concat2"),
    "user_arg": ("featmap_expand",),
}


def warn(name: str, problem: str) -> None:
    """Logs a warning about the layer that the user's current line creates."""
    logger.warning("layer '%s' (%s): %s", name, user_line(), problem)


class LayerBuilder:
    """A layer that has been added to the model, while its declaration fills in the rest.

    Attributes:
        name: its name as the user gave it. In a group, `config.name` has a suffix too.
        config: its `LayerConfig`.
        inputs: its inputs as the user gave them.
        input_layers: the `LayerConfig` of each input.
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
        if not isinstance(name, str) or not name or "@" in name:
            raise ConfigError(f"a layer's name must be a string without '@', not {name!r}")
        self.name = name = as_unicode(name)
        if (full_name := state.full_name(name)) in state.layers:
            raise ConfigError(
                f"there is already a layer '{name}', made at {state.source_lines[full_name]}"
            )
        self.inputs = [Input(item) if isinstance(item, str) else item for item in as_list(inputs)]
        if not all(isinstance(item, Input) for item in self.inputs):
            self.fail("its inputs must be layer names, Input objects or projections")
        with about(f"layer '{name}'"):
            self.input_layers = [state.layer(item.input_layer_name) for item in self.inputs]

        self.device = state.default_device if device is None else device
        self.config: Message = state.model.layers.add(name=full_name, type=type)
        self.set(active_type=active_type, device=self.device, **fields)
        for item, input in zip(self.inputs, self.input_layers, strict=True):
            self.config.inputs.add(
                input_layer_name=input.name, input_layer_argument=item.input_layer_argument
            )
        state.layers[full_name] = self.config
        state.source_lines[full_name] = user_line()
        state.scope.model.layer_names.append(full_name)

    def fail(self, problem: object) -> NoReturn:
        raise ConfigError(f"layer '{self.name}': {problem}") from None

    def set(self, **fields: Any) -> None:
        with about(f"layer '{self.name}'"):
            set_fields(self.config, **fields)

    def set_size(self, size: Any) -> int:
        self.set(size=positive_int(size, f"layer '{self.name}': size"))
        return int(self.config.size)

    def copy_geometry(self, input: Message) -> None:
        self.set(height=input.height, width=input.width, depth=input.depth)

    def require_inputs(self, minimum: int, maximum: float | None = None) -> None:
        """Exactly `least` inputs, unless `most` is given."""
        count = len(self.inputs)
        if count < minimum or count > (minimum if maximum is None else maximum):
            bound = "" if maximum is None else "at least " if count < minimum else "at most "
            limit = minimum if count < minimum else maximum or minimum
            self.fail(f"it takes {bound}{limit} inputs, not {count}")

    def require_size(self, index: int, size: int) -> None:
        if (input := self.input_layers[index]).size != size:
            self.fail(f"its input '{input.name}' must have size {size}, not {input.size}")

    def require_equal_sizes(self, *indices: int) -> int:
        """Requires the given inputs, or else all, to have one size. Returns it."""
        first, *others = [self.input_layers[i] for i in indices] or self.input_layers
        for other in others:
            if other.size != first.size:
                self.fail(
                    f"its inputs must have the same size, but '{first.name}' has {first.size} "
                    f"and '{other.name}' has {other.size}"
                )
        return int(first.size)

    def image_argument(self, index: int, keyword: str, kind: type[Shape]) -> Shape:
        """The description of an image input, such as the `Conv` of `Input(name, conv=...)`."""
        if not isinstance(shape := self.inputs[index].image_arguments[keyword], kind):
            input = self.inputs[index].input_layer_name
            self.fail(f"its input must be Input('{input}', {keyword}={kind.__name__}(...))")
        return shape

    def add_weight(self, index: int, dims: Dims) -> None:
        item = self.inputs[index]
        name = item.parameter_name or f"_{self.config.name}.w{index}"
        self.config.inputs[index].input_parameter_name = name
        self._use(name, dims, item.attributes, is_bias=False)

    def add_bias(
        self, bias: bool | Bias | None, size: int | None = None, is_column: bool = False
    ) -> None:
        """Adds a bias if one is wanted. It is as wide as the layer, unless `size` is given."""
        if not bias:
            return
        if not isinstance(bias, bool | Bias):
            self.fail(f"bias must be True, False or a Bias, not {bias!r}")
        bias = bias if isinstance(bias, Bias) else Bias()
        name = bias.parameter_name or f"_{self.config.name}.wbias"
        self.set(bias_parameter_name=name)
        size = size or self.config.size
        self._use(name, [size, 1] if is_column else [1, size], bias.attributes, is_bias=True)

    def add_class_bias(self, bias: bool | Bias, classes: int) -> None:
        """A bias for each class. Under a sparse update, which skips whole rows, it is a column."""
        is_sparse = isinstance(bias, Bias) and bool(bias.attributes.get("sparse_update"))
        self.add_bias(bias, classes, is_column=is_sparse)

    def check_inputs_used(self) -> None:
        """Reports parameter attributes on an input that has no weight."""
        for item, config in zip(self.inputs, self.config.inputs, strict=True):
            # By default a helper asks for smart values, or for zeros.
            given = {name for name, value in item.attributes.items() if value} - {"initial_smart"}
            if (given or item.parameter_name) and not config.input_parameter_name:
                reason = (
                    f"on layer '{self.name}', which has no weight for '{item.input_layer_name}'"
                )
                no_effect("a parameter's name or attribute", reason)

    def check_fields_used(self, fields: dict[str, Any]) -> None:
        """Reports `LayerConfig` fields that were given, but that the layer's type does not read."""
        for name, value in fields.items():
            if name == "size":
                is_used = value == self.config.size
            else:
                is_used = name in COMMON_FIELDS or self.config.type in TYPES_THAT_READ.get(name, ())
            if value and not is_used:
                no_effect(name, f"on layer '{self.name}' of type '{self.config.type}'")

    def _use(self, name: str, dims: Dims, attributes: dict[str, Any], is_bias: bool) -> None:
        with about(f"layer '{self.name}'"):
            use_parameter(name, dims, self.device, attributes, is_bias=is_bias)


Declaration = TypeVar("Declaration", bound=Callable[..., LayerBuilder])
LAYER_TYPES: dict[str, Callable[..., LayerBuilder]] = {}


def with_arguments_checked(
    type: str, declare: Callable[..., LayerBuilder]
) -> Callable[..., LayerBuilder]:
    """Wraps a declaration, so that a bad or unused argument is reported with the layer's name."""

    @functools.wraps(declare)
    def checked(*arguments: Any, **keywords: Any) -> LayerBuilder:
        signature = inspect.signature(declare)
        known = list(signature.parameters)
        if any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values()):
            known += LayerConfig.DESCRIPTOR.fields_by_name
        name = arguments[0] if arguments else keywords.get("name")
        try:
            signature.bind(*arguments, **keywords)
        except TypeError as error:
            problems = (
                f"unknown argument '{word}'{did_you_mean(word, known)}"
                for word in keywords
                if word not in known
            )
            raise ConfigError(f"layer '{name}' of type '{type}': {next(problems, error)}") from None
        layer = declare(*arguments, **keywords)
        layer.check_inputs_used()
        layer.check_fields_used(
            {k: v for k, v in keywords.items() if k not in signature.parameters}
        )
        return layer

    return checked


def layer_type(type: str, class_name: str | None = None) -> Callable[[Declaration], Declaration]:
    """Registers the declaration of a layer type: a function that checks sizes and creates
    parameters.

    `class_name` is the name under which a config can call it directly, as v1's class.
    """

    def register(declare: Declaration) -> Declaration:
        LAYER_TYPES[type] = with_arguments_checked(type, declare)
        if class_name:
            PREDEFINED[class_name] = LAYER_TYPES[type]
        return declare

    return register


@predefined
def Layer(name: str, type: str, **arguments: Any) -> LayerBuilder:
    """Adds a layer of the given type. The result's `config` is its `LayerConfig`.

    Example:
        Layer(name="hidden", type="fc", size=64, inputs="pixels", active_type="relu")
    """
    if type not in LAYER_TYPES:
        raise ConfigError(f"layer '{name}': unknown type '{type}'{did_you_mean(type, LAYER_TYPES)}")
    return LAYER_TYPES[type](name=name, **arguments)
