"""RNN, LSTM and GRU layers.

None has a weight for its input. Put an `fc_layer` before it, or use `simple_lstm` or `simple_gru2`.
"""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type, warn
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ...activations import BaseActivation, TanhActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias, weighted_inputs

__all__ = ["grumemory", "lstmemory", "recurrent_layer"]

CELL_ACTIVATIONS = ("sigmoid", "tanh", "relu", "linear", "")


def cell_activation(name: str, argument: str, act: BaseActivation | None, default: str) -> str:
    """The `active_type` of an activation inside an LSTM or a GRU."""
    if act is None:
        return default
    if not isinstance(act, BaseActivation) or act.name not in CELL_ACTIVATIONS:
        raise ConfigError(
            f"layer '{name}': {argument} must be a sigmoid, tanh, relu or linear activation, "
            f"not {act!r}"
        )
    return act.name


def add_recurrent(
    name: str,
    type: str,
    input: LayerOutput,
    size: int | None,
    reverse: bool,
    bias_attr: BiasAttr,
    param_attr: ParamAttr | None,
    **arguments: Any,
) -> LayerOutput:
    parents = as_layers([input])
    inputs, bias = weighted_inputs(parents, param_attr), make_bias(bias_attr, by_default=True)
    layer = add_layer(name, type, parents, inputs=inputs, bias=bias, reversed=reverse, **arguments)
    layer.reverse = reverse
    if size not in (None, layer.size):
        raise ConfigError(
            f"layer '{name}': its input '{input.name}' of size {input.size} gives it the size "
            f"{layer.size}, not {size}"
        )
    if size is not None:
        warn(name, "its size follows from its input, and need not be given")
    return layer


def build_recurrent(
    name: str, type: str, inputs: Inputs, gates: int, **fields: Any
) -> LayerBuilder:
    """A layer whose input is `gates` times as wide as itself."""
    layer = LayerBuilder(name, type, inputs, **fields)
    layer.require_inputs(1)
    if (input := layer.input_layers[0]).size % gates:
        layer.fail(
            f"the size of its input must be a multiple of {gates}, "
            f"but '{input.name}' has size {input.size}"
        )
    layer.set_size(input.size // gates)
    return layer


def ignore_extra_attributes(layer: LayerBuilder) -> None:
    """Drops dropout and error clipping, without which v1 trained its checkpoints."""
    advice_by_field = {
        "drop_rate": "put a dropout_layer after it",
        "error_clipping_threshold": "give it to an addto_layer after it",
    }
    for field, advice in advice_by_field.items():
        if getattr(layer.config, field):
            no_effect(field, f"on layer '{layer.name}'", advice)
            layer.config.ClearField(field)


def recurrent_layer(
    input: LayerOutput,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    name: str | None = None,
    reverse: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A simple (Elman) RNN: h = act(x + b + h' W).

    h' is the output of the previous step, and at first zeros.

    Args:
        act: the activation; tanh by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.

    Example:
        state = recurrent_layer(input=fc_layer(input=words, size=64, act=LinearActivation()))
    """
    name, act = auto_name(name, "recurrent_layer"), act or TanhActivation()
    return add_recurrent(
        name,
        "recurrent",
        input,
        None,
        reverse,
        bias_attr,
        param_attr,
        act=act,
        layer_attr=layer_attr,
    )


@layer_type("recurrent", "RecurrentLayer")
def declare_recurrent(
    name: str, inputs: Inputs, reversed: bool = False, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    layer = build_recurrent(name, "recurrent", inputs, 1, reversed=reversed, **fields)
    ignore_extra_attributes(layer)
    layer.add_weight(0, [layer.config.size] * 2)
    layer.add_bias(bias)
    return layer


def lstmemory(
    input: LayerOutput,
    name: str | None = None,
    size: int | None = None,
    reverse: bool = False,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    state_act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An LSTM with peepholes (Gers and Schmidhuber, 2000), a quarter as wide as its input.

    With h' and c' the output and the cell of the previous step, and p the peepholes:

        [a_g, a_i, a_f, a_o] = x + b + h' W
        c = gate_act(a_i + p_i * c') * act(a_g) + gate_act(a_f + p_f * c') * c'
        h = gate_act(a_o + p_o * c) * state_act(c)

    Args:
        size: if given, it must be the size that follows from the input.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.
        act, gate_act, state_act: tanh, sigmoid and tanh by default. ReLU and linear work too.
        bias_attr: for b and the peepholes, which are one parameter. False leaves out both.

    Example:
        state = lstmemory(input=fc_layer(input=words, size=4 * 128, act=LinearActivation()))
    """
    name = auto_name(name, "lstmemory")
    return add_recurrent(
        name,
        "lstmemory",
        input,
        size,
        reverse,
        bias_attr,
        param_attr,
        layer_attr=layer_attr,
        active_type=cell_activation(name, "act", act, "tanh"),
        active_gate_type=cell_activation(name, "gate_act", gate_act, "sigmoid"),
        active_state_type=cell_activation(name, "state_act", state_act, "tanh"),
    )


@layer_type("lstmemory", "LstmLayer")
def declare_lstmemory(
    name: str,
    inputs: Inputs,
    reversed: bool = False,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerBuilder:
    layer = build_recurrent(name, "lstmemory", inputs, 4, reversed=reversed, **fields)
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    size = layer.config.size
    layer.add_weight(0, [size, size, 4])
    layer.add_bias(bias, 7 * size)  # With the three peepholes.
    return layer


def grumemory(
    input: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    reverse: bool = False,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A GRU (Cho et al., 2014), a third as wide as its input.

    With h' the output of the previous step:

        [a_u, a_r, a_c] = x + b
        [u, r] = gate_act([a_u, a_r] + h' W_g)
        h = (1 - u) * h' + u * act(a_c + (r * h') W_c)

    Args:
        size: if given, it must be the size that follows from the input.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.
        act, gate_act: tanh and sigmoid by default. ReLU and linear work too.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.
        param_attr: for W_g and W_c, which are one parameter.

    Example:
        state = grumemory(input=fc_layer(input=words, size=3 * 128, act=LinearActivation()))
    """
    name = auto_name(name, "gru")
    return add_recurrent(
        name,
        "gated_recurrent",
        input,
        size,
        reverse,
        bias_attr,
        param_attr,
        layer_attr=layer_attr,
        active_type=cell_activation(name, "act", act, "tanh"),
        active_gate_type=cell_activation(name, "gate_act", gate_act, "sigmoid"),
    )


@layer_type("gated_recurrent", "GatedRecurrentLayer")
def declare_gated_recurrent(
    name: str,
    inputs: Inputs,
    reversed: bool = False,
    active_gate_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerBuilder:
    layer = build_recurrent(name, "gated_recurrent", inputs, 3, reversed=reversed, **fields)
    layer.set(active_gate_type=active_gate_type)
    ignore_extra_attributes(layer)
    size = layer.config.size
    layer.add_weight(0, [size, 3 * size])
    layer.add_bias(bias, 3 * size)
    return layer


@layer_type("mdlstmemory", "MDLstmLayer")
def declare_mdlstmemory(
    name: str,
    inputs: Inputs,
    directions: bool | Sequence[bool] = True,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerBuilder:
    axes = len(as_list(directions))
    layer = build_recurrent(
        name, "mdlstmemory", inputs, 3 + axes, directions=as_list(directions), **fields
    )
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    size = layer.config.size
    layer.add_weight(0, [size, size, 3 + axes])
    layer.add_bias(bias, (5 + 2 * axes) * size)
    return layer
