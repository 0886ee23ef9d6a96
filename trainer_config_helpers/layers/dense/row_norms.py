"""The normalizations of Transformers, which work on each row by itself."""

from typing import Any

from paddle.config.fields import as_float
from paddle.config.inputs import Bias, Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias, param_kwargs

__all__ = ["layer_norm_layer", "rms_norm_layer"]


def layer_norm_layer(
    input: LayerOutput,
    epsilon: float = 1e-5,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Layer normalization (Ba et al., 2016): (x - mean) / sqrt(variance + epsilon) * gain + bias.

    Args:
        epsilon: it must be above 0.
        param_attr: of the gain, which by default starts at 1.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        normal = layer_norm_layer(input=states)
    """
    name, parents = auto_name(name, "layer_norm"), as_layers([input])
    if isinstance(bias_attr, ParamAttr):
        bias: Bias | bool = Bias(**starting_at(0.0, bias_attr))
    else:
        bias = make_bias(bias_attr, by_default=True)
    inputs = Input(parents[0].name, **starting_at(1.0, param_attr))
    return add_layer(
        name,
        "layer_norm",
        parents,
        layer_attr=layer_attr,
        inputs=inputs,
        bias=bias,
        epsilon=epsilon,
    )


def rms_norm_layer(
    input: LayerOutput,
    epsilon: float = 1e-6,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """RMS normalization (Zhang and Sennrich, 2019): input / sqrt(mean(input^2) + epsilon) * gain.

    Args:
        epsilon: it must be above 0.
        param_attr: of the gain, which by default starts at 1.

    Example:
        normal = rms_norm_layer(input=states)
    """
    name, parents = auto_name(name, "rms_norm"), as_layers([input])
    inputs = Input(parents[0].name, **starting_at(1.0, param_attr))
    return add_layer(
        name, "rms_norm", parents, layer_attr=layer_attr, inputs=inputs, epsilon=epsilon
    )


def starting_at(number: float, param_attr: ParamAttr | None) -> dict[str, Any]:
    """The attributes, with that starting value unless they give their own."""
    attributes = dict(param_kwargs(param_attr))
    if attributes.pop("initial_smart", False):
        attributes |= {"initial_mean": number, "initial_std": 0.0, "initial_strategy": 0}
    return attributes


def declare_row_norm(
    type: str, name: str, inputs: Inputs, epsilon: float, fields: dict[str, Any]
) -> LayerBuilder:
    layer = LayerBuilder(name, type, inputs, **fields)
    layer.require_inputs(1)
    if not 1e-37 < as_float(epsilon, f"layer '{name}': epsilon") < 1e37:
        layer.fail(f"epsilon is {epsilon}; it must be above 0")
    layer.set(epsilon=epsilon)
    layer.add_weight(0, [1, layer.set_size(layer.input_layers[0].size)])
    return layer


@layer_type("layer_norm")
def declare_layer_norm(
    name: str, inputs: Inputs, bias: bool | Bias = True, epsilon: float = 1e-5, **fields: Any
) -> LayerBuilder:
    layer = declare_row_norm("layer_norm", name, inputs, epsilon, fields)
    layer.add_bias(bias)
    return layer


@layer_type("rms_norm")
def declare_rms_norm(
    name: str, inputs: Inputs, epsilon: float = 1e-6, **fields: Any
) -> LayerBuilder:
    return declare_row_norm("rms_norm", name, inputs, epsilon, fields)
