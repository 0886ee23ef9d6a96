"""`add_layer`, which every layer helper ends in, and the conversion of their common arguments."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Layer, warn
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..activations import BaseActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_output import LayerOutput

BiasAttr = ParamAttr | bool | None
ParamAttrs = ParamAttr | Sequence[ParamAttr | None] | None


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


def param_kwargs(param_attr: ParamAttr | None) -> dict[str, Any]:
    """A `ParamAttr` as keyword arguments for an `Input` or a projection."""
    if param_attr is not None and not isinstance(param_attr, ParamAttr):
        raise ConfigError(f"param_attr must be a ParamAttr, not {param_attr!r}")
    return (param_attr or ParamAttr()).attr


def weighted_inputs(layers: list[LayerOutput], param_attr: ParamAttrs) -> list[Input]:
    """An `Input` for each layer, with its own `ParamAttr` from a list or the one for them all."""
    attrs: list[Any] = (
        as_list(param_attr) if isinstance(param_attr, list | tuple) else [param_attr] * len(layers)
    )
    if len(attrs) != len(layers):
        raise ConfigError(f"there are {len(layers)} inputs, but param_attr lists {len(attrs)}")
    return [
        Input(layer.name, **param_kwargs(attr)) for layer, attr in zip(layers, attrs, strict=True)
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


def make_bias(bias_attr: BiasAttr, by_default: bool) -> Bias | bool:
    """Converts a `bias_attr`. True gives zeros, and so does None if `by_default`."""
    if isinstance(bias_attr, ParamAttr):
        return ParamAttr.to_bias(bias_attr)
    if bias_attr not in (None, False, True):
        raise ConfigError(f"bias_attr must be True, False or a ParamAttr, not {bias_attr!r}")
    wanted = by_default if bias_attr is None else bias_attr
    return Bias(initial_mean=0.0, initial_std=0.0, initial_strategy=0) if wanted else False


def explicit_bias(name: str, bias_attr: BiasAttr) -> Bias | bool:
    """A bias only for a `ParamAttr`: v1 ignored True here, so its checkpoints have none."""
    if bias_attr is True:
        no_effect("bias_attr=True", f"on layer '{name}'", "for a bias, give a ParamAttr")
        return False
    return make_bias(bias_attr, by_default=False)


def device_only(layer_attr: ExtraAttr | None, name: str) -> int | None:
    """The device of a `layer_attr`, for a layer that supports nothing else of it."""
    fields = ExtraAttr.to_kwargs(layer_attr)
    device = fields.pop("device", None)
    if any(fields.values()):
        advice = "; give its input a dropout_layer" if fields.get("drop_rate") else ""
        raise ConfigError(f"layer '{name}' cannot have {' or '.join(fields)}{advice}")
    return None if device is None else int(device)
