"""One step of an LSTM or a GRU, for use in a recurrent group."""

from typing import Any

from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type


def step(name: str, type: str, size: int, inputs: Inputs, gates: int, **fields: Any) -> LayerDraft:
    """Its inputs are the gates' sums side by side, and the state of the step before."""
    layer = LayerDraft(name, type, inputs, **fields)
    size = layer.set_size(size)
    layer.require_inputs(2)
    layer.require_size(0, gates * size)
    layer.require_size(1, size)
    return layer


@layer_type("lstm_step", "LstmStepLayer")
def lstm_step(
    name: str,
    size: int,
    inputs: Inputs,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerDraft:
    layer = step(name, "lstm_step", size, inputs, gates=4, **fields)
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    layer.add_bias(bias, 3 * layer.config.size)  # Only the peepholes.
    return layer


@layer_type("gru_step", "GruStepLayer")
def gru_step(
    name: str,
    size: int,
    inputs: Inputs,
    active_gate_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerDraft:
    layer = step(name, "gru_step", size, inputs, gates=3, **fields)
    layer.set(active_gate_type=active_gate_type)
    layer.add_weight(0, [layer.config.size, 3 * layer.config.size])
    layer.add_bias(bias, 3 * layer.config.size)
    return layer


@layer_type("get_output", "GetOutputLayer")
def get_output(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerDraft:
    layer = LayerDraft(name, "get_output", inputs, **fields)
    layer.require_inputs(1)
    layer.require_size(0, layer.set_size(size))
    if not layer.inputs[0].input_layer_argument:
        layer.fail("its Input needs an input_layer_argument, such as 'state'")
    return layer
