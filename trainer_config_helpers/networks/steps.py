"""LSTMs and GRUs made of step layers: units for use in a recurrent group, and whole groups."""

from typing import Any

from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..activations import BaseActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import BiasAttr, LayerOutput, layers_of, named
from ..layers.groups import memory, recurrent_group
from ..layers.mixed import mixed_layer
from ..layers.projections import full_matrix_projection, identity_projection
from ..layers.steps import get_output_layer, gru_step_layer, gru_step_naive_layer, lstm_step_layer

__all__ = ["gru_group", "gru_unit", "lstmemory_group", "lstmemory_unit", "simple_gru"]


def state_size(name: str, input: LayerOutput, size: int | None, gates: int) -> int:
    width = layers_of([input])[0].size
    if width % gates or (size is not None and width != gates * size):
        wanted = f"a multiple of {gates}" if size is None else f"{gates} x {size}"
        raise ConfigError(f"'{name}': the size of '{input.name}' must be {wanted}, not {width}")
    return width // gates


def lstmemory_unit(
    input: LayerOutput,
    out_memory: LayerOutput | None = None,
    name: str | None = None,
    size: int | None = None,
    param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    state_act: BaseActivation | None = None,
    input_proj_bias_attr: BiasAttr = None,
    input_proj_layer_attr: ExtraAttr | None = None,
    lstm_bias_attr: BiasAttr = None,
    lstm_layer_attr: ExtraAttr | None = None,
    *,
    mixed_bias_attr: BiasAttr = None,
    mixed_layer_attr: ExtraAttr | None = None,
    get_output_layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """In the step of a group, `lstm_step_layer` of input + h' W, with its two memories.

    Args:
        input: 4 x `size` wide.
        out_memory: h', in place of a memory of this layer.
        param_attr: for W.
        input_proj_bias_attr, input_proj_layer_attr: for the sum, NAME_input_recurrent. By default
            it has no bias. `mixed_bias_attr` and `mixed_layer_attr` are older names for them.
        lstm_bias_attr, lstm_layer_attr: for the step layer, whose bias is the peepholes.
        get_output_layer_attr: only for v1's configs.

    Example:
        hidden = lstmemory_unit(input=fc_layer(input=word, size=4 * 64, act=LinearActivation()))
    """
    name = named(name, "lstm_unit")
    size = state_size(name, input, size, gates=4)
    if get_output_layer_attr is not None:
        no_effect("get_output_layer_attr", f"on '{name}'")
    if mixed_bias_attr is not None and input_proj_bias_attr is not None:
        no_effect("mixed_bias_attr", "beside its newer name, input_proj_bias_attr")
    if mixed_layer_attr and input_proj_layer_attr:
        no_effect("mixed_layer_attr", "beside its newer name, input_proj_layer_attr")
    hidden = memory(name=name, size=size) if out_memory is None else out_memory
    cell = memory(name=f"{name}_state", size=size)
    gates = mixed_layer(
        name=f"{name}_input_recurrent",
        size=4 * size,
        input=[identity_projection(input), full_matrix_projection(hidden, param_attr=param_attr)],
        bias_attr=mixed_bias_attr if input_proj_bias_attr is None else input_proj_bias_attr,
        layer_attr=input_proj_layer_attr or mixed_layer_attr,
    )
    output = lstm_step_layer(
        gates, cell, size, act, name, gate_act, state_act, lstm_bias_attr, lstm_layer_attr
    )
    get_output_layer(name=f"{name}_state", input=output, arg_name="state")
    return output


def lstmemory_group(
    input: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    out_memory: LayerOutput | None = None,
    reverse: bool = False,
    param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    state_act: BaseActivation | None = None,
    input_proj_bias_attr: BiasAttr = None,
    input_proj_layer_attr: ExtraAttr | None = None,
    lstm_bias_attr: BiasAttr = None,
    lstm_layer_attr: ExtraAttr | None = None,
    *,
    mixed_bias_attr: BiasAttr = None,
    mixed_layer_attr: ExtraAttr | None = None,
    get_output_layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The group NAME_recurrent_group around an `lstmemory_unit`, which has the other arguments.

    It computes what `lstmemory` does, but its gates have no bias by default.

    Example:
        states = lstmemory_group(input=mixed_layer(4 * 64, full_matrix_projection(words)))
    """
    unit: dict[str, Any] = dict(locals(), name=named(name, "lstm_group"))
    del unit["input"], unit["reverse"]
    states: LayerOutput = recurrent_group(
        lambda x: lstmemory_unit(x, **unit), input, reverse, f"{unit['name']}_recurrent_group"
    )
    return states


def gru_unit(
    input: LayerOutput,
    memory_boot: LayerOutput | None = None,
    size: int | None = None,
    name: str | None = None,
    gru_bias_attr: BiasAttr = None,
    gru_param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    gru_layer_attr: ExtraAttr | None = None,
    naive: bool = False,
) -> LayerOutput:
    """In the step of a group, `gru_step_layer` with a memory of itself.

    Args:
        input: 3 x `size` wide.
        memory_boot: the state before the first step; by default zeros.
        gru_bias_attr, gru_param_attr, gru_layer_attr: for the step layer.
        naive: use `gru_step_naive_layer`.

    Example:
        state = gru_unit(input=gates, memory_boot=summary)
    """
    name = named(name, "gru_unit")
    size = state_size(name, input, size, gates=3)
    return (gru_step_naive_layer if naive else gru_step_layer)(
        input=input,
        output_mem=memory(name=name, size=size, boot_layer=memory_boot),
        size=size,
        name=name,
        act=act,
        gate_act=gate_act,
        bias_attr=gru_bias_attr,
        param_attr=gru_param_attr,
        layer_attr=gru_layer_attr,
    )


def gru_group(
    input: LayerOutput,
    memory_boot: LayerOutput | None = None,
    size: int | None = None,
    name: str | None = None,
    reverse: bool = False,
    gru_bias_attr: BiasAttr = None,
    gru_param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    gru_layer_attr: ExtraAttr | None = None,
    naive: bool = False,
) -> LayerOutput:
    """The group NAME_recurrent_group around a `gru_unit`, which has the other arguments.

    Example:
        states = gru_group(input=mixed_layer(3 * 64, full_matrix_projection(words)))
    """
    unit: dict[str, Any] = dict(locals(), name=named(name, "gru_group"))
    del unit["input"], unit["reverse"]
    states: LayerOutput = recurrent_group(
        lambda x: gru_unit(x, **unit), input, reverse, f"{unit['name']}_recurrent_group"
    )
    return states


def simple_gru(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    reverse: bool = False,
    mixed_param_attr: ParamAttr | None = None,
    mixed_bias_param_attr: BiasAttr = None,
    mixed_layer_attr: ExtraAttr | None = None,
    gru_bias_attr: BiasAttr = None,
    gru_param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    gru_layer_attr: ExtraAttr | None = None,
    naive: bool = False,
) -> LayerOutput:
    """`gru_group` of x W. `simple_gru2` computes the same, under other parameter names.

    Args:
        mixed_param_attr, mixed_bias_param_attr, mixed_layer_attr: for x W, NAME_transform. By
            default it has no bias. The later arguments are those of `gru_unit`.

    Example:
        states = simple_gru(input=words, size=64)
    """
    name = named(name, "simple_gru")
    gates = mixed_layer(
        name=f"{name}_transform",
        size=3 * size,
        input=full_matrix_projection(input, param_attr=mixed_param_attr),
        bias_attr=mixed_bias_param_attr,
        layer_attr=mixed_layer_attr,
    )
    return gru_group(
        gates,
        None,
        size,
        name,
        reverse,
        gru_bias_attr,
        gru_param_attr,
        act,
        gate_act,
        gru_layer_attr,
        naive,
    )
