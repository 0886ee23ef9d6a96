"""LSTM and GRU cells. Each is one time step, for the step function of a `recurrent_group`."""

from typing import Any

from paddle.config.inputs import Bias, Input
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.errors import ConfigError

from ...activations import BaseActivation, SigmoidActivation, TanhActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias, weighted_inputs
from ..dense.mixed import mixed_layer
from ..dense.projections import dotmul_operator, full_matrix_projection, identity_projection
from .rnn import cell_activation

__all__ = ["get_output_layer", "gru_step_layer", "gru_step_naive_layer", "lstm_step_layer"]


def build_cell(
    name: str, type: str, size: int, inputs: Inputs, gates: int, **fields: Any
) -> LayerBuilder:
    """A layer whose inputs are the pre-activations of its gates, and the previous state."""
    layer = LayerBuilder(name, type, inputs, **fields)
    size = layer.set_size(size)
    layer.require_inputs(2)
    layer.require_size(0, gates * size)
    layer.require_size(1, size)
    return layer


def lstm_step_layer(
    input: LayerOutput,
    state: LayerOutput,
    size: int | None = None,
    act: BaseActivation | None = None,
    name: str | None = None,
    gate_act: BaseActivation | None = None,
    state_act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An LSTM cell: one step of `lstmemory`.

    It gives h. Its second output, "state", is the new cell c.

    Args:
        input: the pre-activations [a_g, a_i, a_f, a_o], with the recurrent product and the bias
            already added.
        state: c', the cell of the previous step.
        size: by default that of `state`.
        act, gate_act, state_act: tanh, sigmoid and tanh by default.
        bias_attr: for the three peepholes, which are all the parameters it has.

    Example:
        h = lstm_step_layer(input=sums, state=memory(name="cell", size=64))
        get_output_layer(input=h, arg_name="state", name="cell")
    """
    name, parents = auto_name(name, "lstm_step"), as_layers([input, state])
    cell_activation(name, "act", act, "tanh")
    layer = add_layer(
        name,
        "lstm_step",
        parents,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        size=state.size if size is None else size,
        bias=make_bias(bias_attr, by_default=True),
        active_gate_type=cell_activation(name, "gate_act", gate_act, "sigmoid"),
        active_state_type=cell_activation(name, "state_act", state_act, "tanh"),
    )
    layer.outputs.append("state")
    return layer


@layer_type("lstm_step", "LstmStepLayer")
def declare_lstm_step(
    name: str,
    size: int,
    inputs: Inputs,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerBuilder:
    layer = build_cell(name, "lstm_step", size, inputs, gates=4, **fields)
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    layer.add_bias(bias, 3 * layer.config.size)  # Only the peepholes.
    return layer


def gru_step_layer(
    input: LayerOutput,
    output_mem: LayerOutput,
    size: int | None = None,
    act: BaseActivation | None = None,
    name: str | None = None,
    gate_act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A GRU cell: one step of `grumemory`, with the same formulas and parameters.

    Args:
        input: x, three times as wide as the layer.
        output_mem: h', the output of the previous step.
        size: by default a third of the input's.
        act, gate_act: tanh and sigmoid by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        gru_step_layer(name="h", input=x, output_mem=memory(name="h", size=64))
    """
    name, parents = auto_name(name, "gru_step"), as_layers([input, output_mem])
    cell_activation(name, "act", act, "tanh")
    return add_layer(
        name,
        "gru_step",
        parents,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        inputs=[*weighted_inputs([input], param_attr), output_mem.name],
        size=input.size // 3 if size is None else size,
        bias=make_bias(bias_attr, by_default=True),
        active_gate_type=cell_activation(name, "gate_act", gate_act, "sigmoid"),
    )


@layer_type("gru_step", "GruStepLayer")
def declare_gru_step(
    name: str,
    size: int,
    inputs: Inputs,
    active_gate_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerBuilder:
    layer = build_cell(name, "gru_step", size, inputs, gates=3, **fields)
    layer.set(active_gate_type=active_gate_type)
    layer.add_weight(0, [layer.config.size, 3 * layer.config.size])
    layer.add_bias(bias, 3 * layer.config.size)
    return layer


def gru_step_naive_layer(
    input: LayerOutput,
    output_mem: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    act: BaseActivation | None = None,
    gate_act: BaseActivation | None = None,
    bias_attr: BiasAttr = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A GRU cell that is composed of five mixed layers, and so takes any activation.

    Args:
        input, output_mem, size, act, gate_act: as for `gru_step_layer`.
        bias_attr, param_attr, layer_attr: for each of NAME_update, NAME_reset and
            NAME_output_candidate. The bias cannot have a name.

    Example:
        gru_step_naive_layer(name="h", input=x, output_mem=memory(name="h", size=64))
    """
    name, _ = auto_name(name, "gru_step_naive"), as_layers([input, output_mem])
    if input.size % 3:
        raise ConfigError(
            f"layer '{name}': the size of its input must be a multiple of 3, "
            f"but '{input.name}' has size {input.size}"
        )
    if isinstance(bias_attr, ParamAttr) and "parameter_name" in bias_attr.attr:
        raise ConfigError(f"layer '{name}': it has three biases, so bias_attr cannot have a name")
    width = input.size // 3 if size is None else size

    def block(
        index: int, suffix: str, state: LayerOutput, activation: BaseActivation
    ) -> LayerOutput:
        terms = [
            identity_projection(input, offset=index * width),
            full_matrix_projection(state, param_attr=param_attr),
        ]
        bias = True if bias_attr is None else bias_attr
        return mixed_layer(width, terms, f"{name}_{suffix}", activation, bias, layer_attr)

    update = block(0, "update", output_mem, gate_act or SigmoidActivation())
    reset = block(1, "reset", output_mem, gate_act or SigmoidActivation())
    kept = mixed_layer(input=dotmul_operator(output_mem, reset), name=f"{name}_reset_output")
    candidate = block(2, "output_candidate", kept, act or TanhActivation())
    blend = [
        identity_projection(output_mem),
        dotmul_operator(output_mem, update, scale=-1.0),
        dotmul_operator(candidate, update),
    ]
    return mixed_layer(input=blend, name=name)


def get_output_layer(
    input: LayerOutput, arg_name: str, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """A layer's second output, as a layer of its own that a memory can name.

    Args:
        arg_name: "state", for the cell of an `lstm_step_layer`.

    Example:
        cell = get_output_layer(input=step, arg_name="state")
    """
    name, parents = auto_name(name, "get_output_layer"), as_layers([input])
    if arg_name not in input.outputs:
        raise ConfigError(
            f"layer '{name}': '{input.name}' has no output {arg_name!r}, only {input.outputs}"
        )
    inputs = Input(input.name, input_layer_argument=arg_name)
    return add_layer(
        name, "get_output", parents, layer_attr=layer_attr, inputs=inputs, size=input.size
    )


@layer_type("get_output", "GetOutputLayer")
def declare_get_output(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "get_output", inputs, **fields)
    layer.require_inputs(1)
    layer.require_size(0, layer.set_size(size))
    if not layer.inputs[0].input_layer_argument:
        layer.fail("its Input needs an input_layer_argument, such as 'state'")
    return layer
