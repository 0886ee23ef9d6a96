"""Recurrent groups. A group is a step function of your own, unrolled over time."""

from collections.abc import Callable, Sequence
from typing import Any

from paddle.config.fields import as_list
from paddle.config.groups import (
    Memory,
    RecurrentLayerGroupEnd,
    RecurrentLayerGroupSetOutLink,
    RecurrentLayerGroupWithoutOutLinksBegin,
    SetMemoryInput,
)
from paddle.config.layer import LayerBuilder, layer_type
from paddle.config.model import model_type
from paddle.config.no_effect import no_effect
from paddle.config.state import current
from paddle.errors import ConfigError, about

from ...activations import BaseActivation, LinearActivation
from ...attrs import ParamAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name

__all__ = ["StaticInput", "SubsequenceInput", "memory", "recurrent_group"]


class MemoryOutput(LayerOutput):
    def set_input(self, layer: LayerOutput) -> None:
        """Says which layer of the step it remembers."""
        SetMemoryInput(self.name, as_layers([layer])[0].name)


def memory(
    name: str | None,
    size: int,
    memory_name: str | None = None,
    is_seq: bool = False,
    boot_layer: LayerOutput | None = None,
    boot_bias: ParamAttr | None = None,
    boot_bias_active_type: BaseActivation | None = None,
    boot_with_const_id: int | None = None,
) -> MemoryOutput:
    """Recurrent state: in a step function, the value of the layer `name` one step earlier.

    At the first step it is zeros, unless `boot_layer`, `boot_bias` or `boot_with_const_id` gives it
    an initial value.

    Args:
        name: a layer of the step, which may be defined later. With None, call `set_input(layer)` on
            the result.
        size: the size of that layer.
        memory_name: the memory's own name, if `name` is None.
        is_seq: ignored.
        boot_layer: a layer just outside the group, with a row or a sequence for each sample.
        boot_bias, boot_bias_active_type: the `ParamAttr` of a trained row b, and an activation f.
            The initial value is f(b).
        boot_with_const_id: an id as the initial value. `size` is then the number of possible ids.

    Example:
        before = memory(name="state", size=64)
        state = fc_layer(name="state", input=[word, before], size=64)
    """
    if name is not None and memory_name is not None:
        no_effect("memory_name", f"beside name: the memory is called '{name}+delay1'")
    memory_name = auto_name(memory_name, "memory")
    if boot_bias and not isinstance(boot_bias, ParamAttr):
        raise ConfigError(f"boot_bias must be a ParamAttr, not {boot_bias!r}")
    activation = boot_bias_active_type or LinearActivation()
    if not isinstance(activation, BaseActivation):
        raise ConfigError(f"boot_bias_active_type must be an activation, not {activation!r}")
    parents = [] if boot_layer is None else as_layers([boot_layer])
    agent = Memory(
        name,
        size,
        boot_layer=parents[0].name if parents else None,
        boot_bias=ParamAttr.to_bias(boot_bias) if boot_bias else False,
        boot_bias_active_type=activation.name,
        boot_with_const_id=boot_with_const_id,
        memory_name=memory_name if name is None else None,
    )
    current().scope.outer_layers += parents
    return MemoryOutput(agent, "memory", parents)


class StaticInput:
    """An input of a recurrent group that is the same at every step, such as an encoder's output.

    Args:
        is_seq: ignored.
        size: if given, it must be the layer's.

    Example:
        recurrent_group(step=decode, input=[StaticInput(input=encoded), words])
    """

    def __init__(self, input: LayerOutput, is_seq: bool = False, size: int | None = None) -> None:
        self.input = as_layers([input])[0]
        if size is not None and size != input.size:
            raise ConfigError(f"StaticInput has size {size}, but '{input.name}' has {input.size}")


def SubsequenceInput(input: LayerOutput) -> LayerOutput:
    """Returns the layer itself, since a group steps through the sub-sequences of any nested input.

    Example:
        recurrent_group(step=read_sentence, input=SubsequenceInput(document))
    """
    return input


def as_step_input(item: object) -> object:
    if not isinstance(item, StaticInput):
        return item
    static = memory(name=None, size=item.input.size, boot_layer=item.input)
    static.set_input(static)
    return static


def recurrent_group(
    step: Callable[..., Layers],
    input: LayerOutput | StaticInput | Sequence[object],
    reverse: bool = False,
    name: str | None = None,
    targetInlink: LayerOutput | None = None,
    *,
    is_generating: bool = False,
) -> Any:
    """Unrolls a step function over time, with the same parameters at every step. Compare `scan`.

    Returns what `step` returns, a layer or several, with the values of all steps: rows become a
    sequence, and sequences a nested one.

    Args:
        step: called once, with an argument for each input. `memory` links it to the previous step.
        input: step t sees row t of a sequence, sub-sequence t of a nested one, and all of a
            `StaticInput`. The sequences must agree on each sample's length. Any other item, such
            as a size, reaches `step` as it is.
        reverse: go from each sample's last step to its first. Outputs stay in the input's order.
        targetInlink, is_generating: ignored.

    Example:
        def step(word):
            return fc_layer(name="state", input=[word, memory(name="state", size=64)], size=64)

        states = recurrent_group(step=step, input=words)
    """
    name, items = auto_name(name, "recurrent_group"), as_list(input)
    sequences = [item for item in items if isinstance(item, LayerOutput)]
    if not callable(step):
        raise ConfigError(f"group '{name}': step must be a function, not {step!r}")
    model_type("recurrent_nn")
    depth = len(current().scopes)
    RecurrentLayerGroupWithoutOutLinksBegin(name, [layer.name for layer in sequences], reverse)
    scope = current().scope
    scope.outer_layers += sequences

    try:
        returned = step(*map(as_step_input, items))
        with about(f"what the step of group '{name}' returns"):
            results = as_layers(returned)
        if not sequences and not scope.model.HasField("generator"):
            raise ConfigError(f"group '{name}' needs a layer among its inputs to step through")
        for result in results:
            RecurrentLayerGroupSetOutLink(result.name)
        RecurrentLayerGroupEnd(name)
    finally:  # A notebook or a paddle.v2 program may go on after an error.
        del current().scopes[depth:]

    for result in results:
        result.full_name = current().full_name(result.name)
        result.reverse = reverse
        result.indirect_parents += scope.outer_layers
    return results[0] if len(results) == 1 else returned


# The low-level layers of a group: one for the group itself, and agents for the values that cross
# its boundary or a time step. They have no inputs: the group's `SubModelConfig` connects them.


@layer_type("recurrent_layer_group", "RecurrentLayerGroup")
def declare_recurrent_layer_group(name: str, device: int | None = None) -> LayerBuilder:
    return LayerBuilder(name, "recurrent_layer_group", device=device)


@layer_type("agent", "AgentLayer")
def declare_agent(name: str, size: int, device: int | None = None) -> LayerBuilder:
    layer = LayerBuilder(name, "agent", device=device)
    layer.set_size(size)
    return layer


@layer_type("scatter_agent", "ScatterAgentLayer")
def declare_scatter_agent(
    name: str,
    size: int,
    width: int | None = None,
    height: int | None = None,
    device: int | None = None,
) -> LayerBuilder:
    layer = LayerBuilder(name, "scatter_agent", device=device, size=size or None)
    if height and width:
        layer.set(height=height, width=width)
    return layer


@layer_type("gather_agent", "GatherAgentLayer")
def declare_gather_agent(name: str, size: int, device: int | None = None) -> LayerBuilder:
    return LayerBuilder(name, "gather_agent", device=device, size=size or None)
