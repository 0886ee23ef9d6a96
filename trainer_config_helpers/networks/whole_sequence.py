"""LSTMs and GRUs with a weight for their input, in one direction or both."""

from paddle.config.no_effect import no_effect

from ..activations import BaseActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import BiasAttr, LayerOutput, named
from ..layers.basic import concat_layer
from ..layers.mixed import mixed_layer
from ..layers.projections import full_matrix_projection
from ..layers.recurrent import grumemory, lstmemory
from ..layers.sequence_pooling import first_seq, last_seq

__all__ = ["bidirectional_gru", "bidirectional_lstm", "simple_gru2", "simple_lstm"]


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
    """lstmemory(x M), of the given size.

    Args:
        mat_param_attr, mixed_layer_attr: for x M, the layer lstm_transform_NAME. It has no bias.
        bias_param_attr, inner_param_attr, lstm_cell_attr: for the `lstmemory`, NAME.
        reverse, act, gate_act, state_act: as in `lstmemory`.

    Example:
        states = simple_lstm(input=words, size=128)
    """
    name = named(name, "lstm")
    term = full_matrix_projection(input, param_attr=mat_param_attr)
    sums = mixed_layer(4 * size, term, f"lstm_transform_{name}", layer_attr=mixed_layer_attr)
    return lstmemory(
        sums,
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
    """grumemory(x M), of the given size.

    Args:
        mixed_*: for x M, the layer NAME_transform. It has no bias by default.
        gru_*: for the `grumemory`, NAME.
        reverse, act, gate_act: as in `grumemory`.

    Example:
        states = simple_gru2(input=words, size=128)
    """
    name = named(name, "simple_gru2")
    term = full_matrix_projection(input, param_attr=mixed_param_attr)
    sums = mixed_layer(3 * size, term, f"{name}_transform", None, mixed_bias_attr, mixed_layer_attr)
    return grumemory(
        sums, None, name, reverse, act, gate_act, gru_bias_attr, gru_param_attr, gru_cell_attr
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
    """A `simple_lstm` in each direction, NAME_fw and NAME_bw, side by side.

    Args:
        size: that of each direction.
        return_seq: give every step. By default it gives one row, of the two final states.
        fwd_*, bwd_*: the arguments of `simple_lstm` for that direction.
        last_seq_attr, first_seq_attr, concat_attr, concat_act: for the layers that join the two.

    Example:
        summary = bidirectional_lstm(input=words, size=128)
    """
    name = named(name, "bidirectional_lstm")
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
    """A `simple_gru2` in each direction, NAME_fw and NAME_bw, side by side.

    Args:
        size: that of each direction.
        return_seq: give every step. By default it gives one row, of the two final states.
        fwd_*, bwd_*: the arguments of `simple_gru2` for that direction.
        last_seq_attr, first_seq_attr, concat_attr, concat_act: for the layers that join the two.

    Example:
        summary = bidirectional_gru(input=words, size=128)
    """
    name = named(name, "bidirectional_gru")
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
