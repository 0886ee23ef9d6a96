"""The recurrent layers that run over whole sequences. None has a weight for its input."""

from typing import Any

from paddle.config.layer import warn
from paddle.errors import ConfigError

from ..activations import BaseActivation, TanhActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import BiasAttr, LayerOutput, add_layer, bias_of, layers_of, named, weighted
from ..sequence_base import cell_activation

__all__ = ["grumemory", "lstmemory", "recurrent_layer"]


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
    parents = layers_of([input])
    inputs, bias = weighted(parents, param_attr), bias_of(bias_attr, by_default=True)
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


def recurrent_layer(
    input: LayerOutput,
    act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    name: str | None = None,
    reverse: bool = False,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """h = act(x + b + h' W), where h' is the output of the step before, and at first zeros.

    Args:
        act: tanh by default.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.

    Example:
        state = recurrent_layer(input=fc_layer(input=words, size=64, act=LinearActivation()))
    """
    name, act = named(name, "recurrent_layer"), act or TanhActivation()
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
    """An LSTM with peepholes, a quarter as wide as its input. h' and c' are from the step before.

        [a_g, a_i, a_f, a_o] = x + b + h' W
        c = gate_act(a_i + p_i * c') * act(a_g) + gate_act(a_f + p_f * c') * c'
        h = gate_act(a_o + p_o * c) * state_act(c)

    Args:
        size: if given, it must be the size that follows from the input.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.
        act, gate_act, state_act: tanh, sigmoid and tanh by default. Relu and linear work too.
        bias_attr: for b and the peepholes, which are one parameter. False leaves out both.

    Example:
        state = lstmemory(input=fc_layer(input=words, size=4 * 128, act=LinearActivation()))
    """
    name = named(name, "lstmemory")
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
    """A GRU, a third as wide as its input. h' is from the step before.

        [a_u, a_r, a_c] = x + b
        [u, r] = gate_act([a_u, a_r] + h' W_g)
        h = (1 - u) * h' + u * act(a_c + (r * h') W_c)

    Args:
        size: if given, it must be the size that follows from the input.
        reverse: start from each sequence's last row. Output row t still belongs to input row t.
        act, gate_act: tanh and sigmoid by default. Relu and linear work too.
        param_attr: for W_g and W_c, which are one parameter.

    Example:
        state = grumemory(input=fc_layer(input=words, size=3 * 128, act=LinearActivation()))
    """
    name = named(name, "gru")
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
