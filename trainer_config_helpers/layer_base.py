"""`LayerOutput`, and what all layer helpers do with their common arguments."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Layer, warn
from paddle.config.layers.mixed import Term
from paddle.config.state import current
from paddle.errors import ConfigError

from .activations import BaseActivation
from .attrs import ExtraAttr, ParamAttr

BiasAttr = ParamAttr | bool | None
ParamAttrs = ParamAttr | Sequence[ParamAttr | None] | None


class LayerOutput:
    """What a helper returns, and other helpers take as their input.

    Attributes:
        name: the layer's name. Checkpoints are matched by it.
        size: its width.
        parents: the layers that it reads.
        side_parents: others that it needs. Their data layers come last among derived inputs.
        activation: its activation object, if it can have one.
        num_filters: its channels, if it is an image.
    """

    def __init__(
        self,
        name: str,
        layer_type: str,
        parents: "LayerOutput | Sequence[LayerOutput] | None" = None,
        activation: BaseActivation | None = None,
        num_filters: int | None = None,
        img_norm_type: str | None = None,
        size: int | None = None,
        outputs: list[str] | None = None,
        reverse: bool | None = None,
    ) -> None:
        self.name = name
        self.full_name = current().full_name(name)
        self.layer_type = layer_type
        self.parents: list[LayerOutput] = [] if parents is None else as_list(parents)
        self.side_parents: list[LayerOutput] = []
        self.activation = activation
        self.num_filters = num_filters
        self.img_norm_type = img_norm_type
        self.size: int = current().layer(name).size if size is None else size
        self.outputs = outputs or ["default"]
        self.reverse = reverse

    @property
    def height(self) -> int:
        return int(current().layers[self.full_name].height)

    @property
    def width(self) -> int:
        return int(current().layers[self.full_name].width)

    @property
    def depth(self) -> int:
        return int(current().layers[self.full_name].depth)

    # layer_math imports the helpers, which import this module.

    def __add__(self, other: "LayerOutput | float") -> "LayerOutput":
        from .layer_math import add

        return add(self, other)

    def __sub__(self, other: "LayerOutput | float") -> "LayerOutput":
        from .layer_math import subtract

        return subtract(self, other)

    def __rsub__(self, other: float) -> "LayerOutput":
        return self * -1 + other

    def __mul__(self, other: "LayerOutput | float") -> "LayerOutput":
        from .layer_math import multiply

        return multiply(self, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __repr__(self) -> str:
        return f"<{self.layer_type} layer '{self.name}' of size {self.size}>"


Layers = LayerOutput | Sequence[LayerOutput]


def named(name: str | None, prefix: str) -> str:
    """The given name, or else the next `__PREFIX_N__`."""
    return current().next_name(prefix) if name is None else name


def layers_of(given: Any) -> list[LayerOutput]:
    layers = as_list(given)
    for layer in layers:
        if not isinstance(layer, LayerOutput):
            raise ConfigError(f"expected a layer, as a helper returns it, but got {layer!r}")
    return layers


def parents_of(terms: Sequence[Term]) -> list[LayerOutput]:
    """The layers that projections and operators read."""
    return [parent for term in terms for parent in term.parents]


def keywords_of(param_attr: ParamAttr | None) -> dict[str, Any]:
    if param_attr is not None and not isinstance(param_attr, ParamAttr):
        raise ConfigError(f"param_attr must be a ParamAttr, not {param_attr!r}")
    return (param_attr or ParamAttr()).attr


def weighted(layers: list[LayerOutput], param_attr: ParamAttrs) -> list[Input]:
    """An `Input` for each layer, with its own `ParamAttr` from a list or the one for them all."""
    attrs: list[Any] = (
        as_list(param_attr) if isinstance(param_attr, list | tuple) else [param_attr] * len(layers)
    )
    if len(attrs) != len(layers):
        raise ConfigError(f"there are {len(layers)} inputs, but param_attr lists {len(attrs)}")
    return [
        Input(layer.name, **keywords_of(attr)) for layer, attr in zip(layers, attrs, strict=True)
    ]


def warn_of_shared_weight(name: str, layers: list[LayerOutput], param_attr: ParamAttrs) -> None:
    if (
        len(layers) > 1
        and isinstance(param_attr, ParamAttr)
        and (weight := param_attr.attr.get("parameter_name"))
    ):
        warn(
            name,
            f"all its inputs share the weight '{weight}'; to keep them apart, "
            "give a list of ParamAttr",
        )


def bias_of(bias_attr: BiasAttr, by_default: bool) -> Bias | bool:
    """True gives a bias of zeros, and so does None if the layer has one by default."""
    if isinstance(bias_attr, ParamAttr):
        return ParamAttr.to_bias(bias_attr)
    if bias_attr not in (None, False, True):
        raise ConfigError(f"bias_attr must be True, False or a ParamAttr, not {bias_attr!r}")
    wanted = by_default if bias_attr is None else bias_attr
    return Bias(initial_mean=0.0, initial_std=0.0, initial_strategy=0) if wanted else False


def device_of(layer_attr: ExtraAttr | None, name: str) -> int | None:
    """For layers whose `layer_attr` can carry nothing else."""
    fields = ExtraAttr.to_kwargs(layer_attr)
    device = fields.pop("device", None)
    if any(fields.values()):
        cure = "; give its input a dropout_layer" if fields.get("drop_rate") else ""
        raise ConfigError(f"layer '{name}' cannot have {' or '.join(fields)}{cure}")
    return None if device is None else int(device)


def add_layer(
    name: str,
    type: str,
    parents: list[LayerOutput],
    *,
    act: BaseActivation | None = None,
    layer_attr: ExtraAttr | None = None,
    **arguments: Any,
) -> LayerOutput:
    """Adds the layer through the low-level language. Its `inputs` are `parents`, unless given."""
    if act is not None:
        if not isinstance(act, BaseActivation):
            raise ConfigError(
                f"layer '{name}': act must be an object such as TanhActivation(), not {act!r}"
            )
        arguments["active_type"] = act.name
    if parents or type != "data":
        arguments.setdefault("inputs", [parent.name for parent in parents])
    layer = Layer(name, type, **arguments, **ExtraAttr.to_kwargs(layer_attr))
    return LayerOutput(name, type, parents, activation=act, size=layer.config.size)
