"""LSTM and GRU networks."""

from typing import Any

from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ..activations import BaseActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_output import LayerOutput, as_layers, auto_name
from ..layers.add_layer import BiasAttr
from ..layers.dense.merge import concat_layer
from ..layers.dense.mixed import mixed_layer
from ..layers.dense.projections import full_matrix_projection, identity_projection
from ..layers.recurrent.cells import (
    get_output_layer,
    gru_step_layer,
    gru_step_naive_layer,
    lstm_step_layer,
)
from ..layers.recurrent.group import memory, recurrent_group
from ..layers.recurrent.rnn import grumemory, lstmemory
from ..layers.sequence.pooling import first_seq, last_seq

__all__ = [
    "bidirectional_gru",
    "bidirectional_lstm",
    "gru_group",
    "gru_unit",
    "lstmemory_group",
    "lstmemory_unit",
    "simple_gru",
    "simple_gru2",
    "simple_lstm",
]


def simple_lstm(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    reverse: bool = False,
    mat_param_attr: ParamAttr | None = None,
    bias_param_attr: BiasAttr = None,
    inner_param_attr: ParamAttr | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    state_act: BaseActivation | None = None,
    mixed_layer_attr: ExtraAttr | None = None,
    lstm_cell_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An LSTM with a weight M for its input: `lstmemory` of x M.

    Args:
        size: the width of the state.
        reverse, act, gate_act, state_act: as in `lstmemory`.
        mat_param_attr, mixed_layer_attr: for x M, the layer lstm_transform_NAME. It has no bias.
        bias_param_attr, inner_param_attr, lstm_cell_attr: for the `lstmemory`, NAME.

    Example:
        states = simple_lstm(input=words, size=128)
    """
    name = auto_name(name, "lstm")
    term = full_matrix_projection(input, param_attr=mat_param_attr)
    gates = mixed_layer(4 * size, term, f"lstm_transform_{name}", layer_attr=mixed_layer_attr)
    return lstmemory(
        gates,
        name,
        None,
        reverse,
        act,
        gate_act,
        state_act,
        bias_param_attr,
        inner_param_attr,
        lstm_cell_attr,
    )


def simple_gru2(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    reverse: bool = False,
    mixed_param_attr: ParamAttr | None = None,
    mixed_bias_attr: BiasAttr = None,
    gru_param_attr: ParamAttr | None = None,
    gru_bias_attr: BiasAttr = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    mixed_layer_attr: ExtraAttr | None = None,
    gru_cell_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A GRU with a weight M for its input: `grumemory` of x M.

    Args:
        size: the width of the state.
        reverse, act, gate_act: as in `grumemory`.
        mixed_*: for x M, the layer NAME_transform. It has no bias by default.
        gru_*: for the `grumemory`, NAME.

    Example:
        states = simple_gru2(input=words, size=128)
    """
    name = auto_name(name, "simple_gru2")
    term = full_matrix_projection(input, param_attr=mixed_param_attr)
    gates = mixed_layer(
        3 * size, term, f"{name}_transform", None, mixed_bias_attr, mixed_layer_attr
    )
    return grumemory(
        gates, None, name, reverse, act, gate_act, gru_bias_attr, gru_param_attr, gru_cell_attr
    )


def join_directions(
    name: str,
    forward: LayerOutput,
    backward: LayerOutput,
    return_seq: bool,
    last_seq_attr: ExtraAttr | None,
    first_seq_attr: ExtraAttr | None,
    concat_attr: ExtraAttr | None,
    concat_act: BaseActivation | None,
) -> LayerOutput:
    if return_seq and (last_seq_attr or first_seq_attr):
        no_effect("last_seq_attr or first_seq_attr", "beside return_seq", "give concat_attr")
    if not return_seq:
        forward = last_seq(forward, f"{name}_fw_last", layer_attr=last_seq_attr)
        backward = first_seq(backward, f"{name}_bw_last", layer_attr=first_seq_attr)
    return concat_layer([forward, backward], act=concat_act, name=name, layer_attr=concat_attr)


def bidirectional_lstm(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    return_seq: bool = False,
    fwd_mat_param_attr: ParamAttr | None = None,
    fwd_bias_param_attr: BiasAttr = None,
    fwd_inner_param_attr: ParamAttr | None = None,
    fwd_act: BaseActivation | None = None,
    fwd_gate_act: BaseActivation | None = None,
    fwd_state_act: BaseActivation | None = None,
    fwd_mixed_layer_attr: ExtraAttr | None = None,
    fwd_lstm_cell_attr: ExtraAttr | None = None,
    bwd_mat_param_attr: ParamAttr | None = None,
    bwd_bias_param_attr: BiasAttr = None,
    bwd_inner_param_attr: ParamAttr | None = None,
    bwd_act: BaseActivation | None = None,
    bwd_gate_act: BaseActivation | None = None,
    bwd_state_act: BaseActivation | None = None,
    bwd_mixed_layer_attr: ExtraAttr | None = None,
    bwd_lstm_cell_attr: ExtraAttr | None = None,
    last_seq_attr: ExtraAttr | None = None,
    first_seq_attr: ExtraAttr | None = None,
    concat_attr: ExtraAttr | None = None,
    concat_act: BaseActivation | None = None,
) -> LayerOutput:
    """A bidirectional LSTM: concatenates a `simple_lstm` in each direction, NAME_fw and NAME_bw.

    Args:
        size: the width of each direction's state.
        return_seq: True gives every step. By default it gives one row, with the two final states.
        fwd_*, bwd_*: the arguments of `simple_lstm` for that direction.
        last_seq_attr, first_seq_attr, concat_attr, concat_act: for the layers that join the two.

    Example:
        summary = bidirectional_lstm(input=words, size=128)
    """
    name = auto_name(name, "bidirectional_lstm")
    forward = simple_lstm(
        input,
        size,
        f"{name}_fw",
        False,
        fwd_mat_param_attr,
        fwd_bias_param_attr,
        fwd_inner_param_attr,
        fwd_act,
        fwd_gate_act,
        fwd_state_act,
        fwd_mixed_layer_attr,
        fwd_lstm_cell_attr,
    )
    backward = simple_lstm(
        input,
        size,
        f"{name}_bw",
        True,
        bwd_mat_param_attr,
        bwd_bias_param_attr,
        bwd_inner_param_attr,
        bwd_act,
        bwd_gate_act,
        bwd_state_act,
        bwd_mixed_layer_attr,
        bwd_lstm_cell_attr,
    )
    return join_directions(
        name, forward, backward, return_seq, last_seq_attr, first_seq_attr, concat_attr, concat_act
    )


def bidirectional_gru(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    return_seq: bool = False,
    fwd_mixed_param_attr: ParamAttr | None = None,
    fwd_mixed_bias_attr: BiasAttr = None,
    fwd_gru_param_attr: ParamAttr | None = None,
    fwd_gru_bias_attr: BiasAttr = None,
    fwd_act: BaseActivation | None = None,
    fwd_gate_act: BaseActivation | None = None,
    fwd_mixed_layer_attr: ExtraAttr | None = None,
    fwd_gru_cell_attr: ExtraAttr | None = None,
    bwd_mixed_param_attr: ParamAttr | None = None,
    bwd_mixed_bias_attr: BiasAttr = None,
    bwd_gru_param_attr: ParamAttr | None = None,
    bwd_gru_bias_attr: BiasAttr = None,
    bwd_act: BaseActivation | None = None,
    bwd_gate_act: BaseActivation | None = None,
    bwd_mixed_layer_attr: ExtraAttr | None = None,
    bwd_gru_cell_attr: ExtraAttr | None = None,
    last_seq_attr: ExtraAttr | None = None,
    first_seq_attr: ExtraAttr | None = None,
    concat_attr: ExtraAttr | None = None,
    concat_act: BaseActivation | None = None,
) -> LayerOutput:
    """A bidirectional GRU: concatenates a `simple_gru2` in each direction, NAME_fw and NAME_bw.

    Args:
        size: the width of each direction's state.
        return_seq: True gives every step. By default it gives one row, with the two final states.
        fwd_*, bwd_*: the arguments of `simple_gru2` for that direction.
        last_seq_attr, first_seq_attr, concat_attr, concat_act: for the layers that join the two.

    Example:
        summary = bidirectional_gru(input=words, size=128)
    """
    name = auto_name(name, "bidirectional_gru")
    forward = simple_gru2(
        input,
        size,
        f"{name}_fw",
        False,
        fwd_mixed_param_attr,
        fwd_mixed_bias_attr,
        fwd_gru_param_attr,
        fwd_gru_bias_attr,
        fwd_act,
        fwd_gate_act,
        fwd_mixed_layer_attr,
        fwd_gru_cell_attr,
    )
    backward = simple_gru2(
        input,
        size,
        f"{name}_bw",
        True,
        bwd_mixed_param_attr,
        bwd_mixed_bias_attr,
        bwd_gru_param_attr,
        bwd_gru_bias_attr,
        bwd_act,
        bwd_gate_act,
        bwd_mixed_layer_attr,
        bwd_gru_cell_attr,
    )
    return join_directions(
        name, forward, backward, return_seq, last_seq_attr, first_seq_attr, concat_attr, concat_act
    )


def state_size(name: str, input: LayerOutput, size: int | None, gates: int) -> int:
    width = as_layers([input])[0].size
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
    """An LSTM cell with its two memories, for a step function: `lstm_step_layer` of input + h' W.

    Args:
        input: 4 x `size` wide.
        out_memory: h', in place of a memory of this layer.
        size: the width of the state; by default a quarter of the input's.
        param_attr: for W.
        act, gate_act, state_act: as for `lstm_step_layer`.
        input_proj_bias_attr, input_proj_layer_attr: for the sum, NAME_input_recurrent. By default
            it has no bias.
        lstm_bias_attr, lstm_layer_attr: for the step layer, whose bias is the peepholes.
        mixed_bias_attr, mixed_layer_attr: older names for those two.
        get_output_layer_attr: has no effect; accepted for v1's configs.

    Example:
        hidden = lstmemory_unit(input=fc_layer(input=word, size=4 * 64, act=LinearActivation()))
    """
    name = auto_name(name, "lstm_unit")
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
    """An LSTM as a recurrent group: NAME_recurrent_group, whose step is an `lstmemory_unit`.

    It computes what `lstmemory` does, but its gates have no bias by default.

    Args:
        size, out_memory, *act, *_attr: as for `lstmemory_unit`.
        reverse: as for `recurrent_group`.

    Example:
        states = lstmemory_group(input=mixed_layer(4 * 64, full_matrix_projection(words)))
    """
    unit: dict[str, Any] = dict(locals(), name=auto_name(name, "lstm_group"))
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
    """A GRU cell with its memory, for a step function.

    Args:
        input: 3 x `size` wide.
        memory_boot: the state before the first step; by default zeros.
        size: the width of the state; by default a third of the input's.
        gru_bias_attr, gru_param_attr, gru_layer_attr: for the step layer.
        act, gate_act: as for `gru_step_layer`.
        naive: use `gru_step_naive_layer`.

    Example:
        state = gru_unit(input=gates, memory_boot=summary)
    """
    name = auto_name(name, "gru_unit")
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
    """A GRU as a recurrent group: NAME_recurrent_group, whose step is a `gru_unit`.

    Args:
        memory_boot, size, gru_*, act, gate_act, naive: as for `gru_unit`.
        reverse: as for `recurrent_group`.

    Example:
        states = gru_group(input=mixed_layer(3 * 64, full_matrix_projection(words)))
    """
    unit: dict[str, Any] = dict(locals(), name=auto_name(name, "gru_group"))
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
    """A GRU as a recurrent group, with a weight W for its input: `gru_group` of x W.

    `simple_gru2` computes the same, under other parameter names.

    Args:
        size: the width of the state.
        reverse, gru_*, act, gate_act, naive: as for `gru_group`.
        mixed_param_attr, mixed_bias_param_attr, mixed_layer_attr: for x W, the layer
            NAME_transform. It has no bias by default.

    Example:
        states = simple_gru(input=words, size=64)
    """
    name = auto_name(name, "simple_gru")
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
