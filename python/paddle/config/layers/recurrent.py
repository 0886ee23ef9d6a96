"""The recurrent layers that run over whole sequences."""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerDraft, layer_type
from paddle.config.no_effect import no_effect


def cell(name: str, type: str, inputs: Inputs, blocks: int, **fields: Any) -> LayerDraft:
    """Its input has `blocks` blocks side by side, each as wide as the layer."""
    layer = LayerDraft(name, type, inputs, **fields)
    layer.require_inputs(1)
    if (source := layer.sources[0]).size % blocks:
        layer.fail(
            f"the size of its input must be a multiple of {blocks}, "
            f"but '{source.name}' has size {source.size}"
        )
    layer.set_size(source.size // blocks)
    return layer


def ignore_extra_attributes(layer: LayerDraft) -> None:
    """v1 never applied them, so existing checkpoints were trained without them."""
    cures = {
        "drop_rate": "put a dropout_layer after it",
        "error_clipping_threshold": "give it to an addto_layer after it",
    }
    for field, cure in cures.items():
        if getattr(layer.config, field):
            no_effect(field, f"on layer '{layer.name}'", cure)
            layer.config.ClearField(field)


@layer_type("recurrent", "RecurrentLayer")
def recurrent(
    name: str, inputs: Inputs, reversed: bool = False, bias: bool | Bias = True, **fields: Any
) -> LayerDraft:
    layer = cell(name, "recurrent", inputs, 1, reversed=reversed, **fields)
    ignore_extra_attributes(layer)
    layer.add_weight(0, [layer.config.size] * 2)
    layer.add_bias(bias)
    return layer


@layer_type("lstmemory", "LstmLayer")
def lstmemory(
    name: str,
    inputs: Inputs,
    reversed: bool = False,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerDraft:
    layer = cell(name, "lstmemory", inputs, 4, reversed=reversed, **fields)
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    size = layer.config.size
    layer.add_weight(0, [size, size, 4])
    layer.add_bias(bias, 7 * size)  # With the three peepholes.
    return layer


@layer_type("gated_recurrent", "GatedRecurrentLayer")
def gated_recurrent(
    name: str,
    inputs: Inputs,
    reversed: bool = False,
    active_gate_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerDraft:
    layer = cell(name, "gated_recurrent", inputs, 3, reversed=reversed, **fields)
    layer.set(active_gate_type=active_gate_type)
    ignore_extra_attributes(layer)
    size = layer.config.size
    layer.add_weight(0, [size, 3 * size])
    layer.add_bias(bias, 3 * size)
    return layer


@layer_type("mdlstmemory", "MDLstmLayer")
def mdlstmemory(
    name: str,
    inputs: Inputs,
    directions: bool | Sequence[bool] = True,
    active_gate_type: str = "sigmoid",
    active_state_type: str = "sigmoid",
    bias: bool | Bias = True,
    **fields: Any,
) -> LayerDraft:
    axes = len(as_list(directions))
    layer = cell(name, "mdlstmemory", inputs, 3 + axes, directions=as_list(directions), **fields)
    layer.set(active_gate_type=active_gate_type, active_state_type=active_state_type)
    size = layer.config.size
    layer.add_weight(0, [size, size, 3 + axes])
    layer.add_bias(bias, (5 + 2 * axes) * size)
    return layer
