"""Recurrent groups: layers that run once for each step of a sequence.

Between a group's Begin and End, the names of layers and evaluators gain the suffix `@GROUP`, and so
do all references to layers. Values cross the boundary only through agent layers.
"""

from collections.abc import Sequence

from paddle.config.fields import as_list, positive_int, set_fields
from paddle.config.inputs import Bias
from paddle.config.layer import Layer
from paddle.config.no_effect import no_effect
from paddle.config.state import Message, Scope, current, predefined
from paddle.errors import ConfigError, about, did_you_mean
from paddle.log import logger
from paddle.proto.ModelConfig_pb2 import GeneratorConfig


@predefined
class Link:
    """Names a layer that enters or leaves a group, as a plain string does."""

    def __init__(self, name: str, has_subseq: bool = False) -> None:
        self.link_name = name


Links = str | Link | Sequence[str | Link]


def name_of(link: str | Link) -> str:
    return link.link_name if isinstance(link, Link) else link


def current_group(what: str) -> Scope:
    if not current().scope.name:
        raise ConfigError(f"{what} can be used only inside a recurrent group")
    return current().scope


@predefined
def RecurrentLayerGroupWithoutOutLinksBegin(
    name: str, in_links: Links, seq_reversed: bool = False, target_inlinkname: str = ""
) -> None:
    """Opens a group, whose out-links `RecurrentLayerGroupSetOutLink` then names one by one."""
    state = current()
    if state.model.type != "recurrent_nn":
        raise ConfigError(f"""group '{name}' needs model_type("recurrent_nn") before it""")
    with about(f"group '{name}'"):
        outer_layers = [(link, state.layer(link)) for link in map(name_of, as_list(in_links))]
    full_name = Layer(name, "recurrent_layer_group").config.name
    group = state.model.sub_models.add(
        name=full_name, is_recurrent_layer_group=True, reversed=bool(seq_reversed)
    )
    state.scopes.append(Scope(group, name, f"@{full_name}"))
    for link, layer in outer_layers:
        shape = {"height": layer.height, "width": layer.width}
        agent = Layer(link, "scatter_agent", size=layer.size, **shape)
        group.in_links.add(layer_name=layer.name, link_name=agent.config.name)


@predefined
def RecurrentLayerGroupSetOutLink(link: str | Link) -> None:
    """Makes a layer of the open group, which may come later, one of its results."""
    current_group("RecurrentLayerGroupSetOutLink").outputs.append(name_of(link))


@predefined
def Generator(
    max_num_frames: int,
    eos_layer_name: str = "eos_check",
    num_results_per_sample: int = 1,
    beam_size: int = 1,
    log_prob: bool | None = None,
) -> Message:
    """Makes a group generate up to `max_num_frames` ids, until the named layer sees the last."""
    generator = GeneratorConfig(
        max_num_frames=positive_int(max_num_frames, "max_num_frames"),
        num_results_per_sample=positive_int(num_results_per_sample, "num_results_per_sample"),
        beam_size=positive_int(beam_size, "beam_size"),
    )
    set_fields(generator, eos_layer_name=eos_layer_name, log_prob=log_prob)
    if num_results_per_sample > beam_size:
        logger.warning("A beam of %d cannot give %d results", beam_size, num_results_per_sample)
    return generator


def set_generator(generator: Message) -> None:
    scope = current_group("Generator")
    if scope.model.in_links:
        raise ConfigError(f"group '{scope.name}' generates its own input, and can have no in-links")
    scope.model.generator.CopyFrom(generator)
    scope.model.generator.eos_layer_name += scope.suffix


@predefined
def RecurrentLayerGroupBegin(
    name: str,
    in_links: Links,
    out_links: Links,
    generator: Message | None = None,
    target_inlinkname: str = "",
    seq_reversed: bool = False,
) -> None:
    """Opens a group. The layers up to `RecurrentLayerGroupEnd` are its step.

    Args:
        in_links: outer layers. Inside, each name means the current step of that layer.
        out_links: inner layers. After the end, each name means all steps of that layer.
        generator: a `Generator`, in place of in-links.
        target_inlinkname: ignored.
        seq_reversed: take the steps from last to first.

    Example:
        RecurrentLayerGroupBegin("loop", in_links=["x"], out_links=["state"])
        Layer("state", "fc", size=8, inputs=["x", Memory("state", 8)], active_type="tanh")
        RecurrentLayerGroupEnd("loop")
    """
    RecurrentLayerGroupWithoutOutLinksBegin(name, in_links, seq_reversed)
    for link in as_list(out_links):
        RecurrentLayerGroupSetOutLink(link)
    if generator is not None:
        set_generator(generator)


@predefined
def Memory(
    name: str | None,
    size: int,
    is_sequence: bool = False,
    boot_layer: str | None = None,
    boot_bias: bool | Bias = False,
    boot_bias_active_type: str = "",
    boot_with_const_id: int | None = None,
    memory_name: str | None = None,
) -> str:
    """Adds a layer that holds the previous step's value of the layer `name`, and returns its name.

    At the first step it holds zeros, or else one of: the outer layer `boot_layer`; a bias under
    `boot_bias_active_type`; the id `boot_with_const_id`.

    Args:
        name: None leaves it to `SetMemoryInput`.
        is_sequence: ignored.
        memory_name: by default `NAME+delay1`.
    """
    state, scope = current(), current_group("a memory")
    if not memory_name and name is None:
        raise ConfigError("a memory needs the name of the layer to remember, or a memory_name")
    memory_name = memory_name or f"{name}+delay1"
    agent = Layer(memory_name, "agent", size=size)
    memory = scope.model.memories.add(link_name=agent.config.name)
    if name is not None:
        memory.layer_name = state.full_name(name)

    with about(f"memory '{memory_name}' of group '{scope.name}'"):
        if (boot_layer is not None) + bool(boot_bias) + (boot_with_const_id is not None) > 1:
            raise ConfigError("give at most one of boot_layer, boot_bias and boot_with_const_id")
        if boot_layer is not None:
            layer = state.layer(boot_layer, state.scopes[-2])
            require_size_of(memory, layer)
            memory.boot_layer_name = layer.name
        set_fields(memory, boot_with_const_id=boot_with_const_id)
    if not boot_bias and boot_bias_active_type not in ("", "linear"):
        no_effect("boot_bias_active_type", "without boot_bias", "give that, or remove it")
    if boot_bias:
        agent.add_bias(boot_bias)
        memory.boot_bias_parameter_name = agent.config.bias_parameter_name
        set_fields(memory, boot_bias_active_type=boot_bias_active_type)
        agent.config.ClearField("bias_parameter_name")
    return memory_name


def require_size_of(memory: Message, layer: Message) -> None:
    if (size := current().layers[memory.link_name].size) != layer.size:
        raise ConfigError(f"it has size {size}, but layer '{layer.name}' has {layer.size}")


@predefined
def SetMemoryInput(memory_name: str, layer_name: str) -> None:
    """Says which layer a memory of the open group remembers."""
    scope = current_group("SetMemoryInput")
    memories = {m.link_name.removesuffix(scope.suffix): m for m in scope.model.memories}
    if memory_name not in memories:
        hint = did_you_mean(memory_name, memories)
        raise ConfigError(f"group '{scope.name}' has no memory '{memory_name}'{hint}")
    memories[memory_name].layer_name = current().full_name(layer_name)


def check_memories(scope: Scope) -> None:
    state = current()
    for memory in scope.model.memories:
        name, line = (
            memory.link_name.removesuffix(scope.suffix),
            state.source_lines[memory.link_name],
        )
        with about(f"memory '{name}' ({line}) of group '{scope.name}'"):
            if not memory.HasField("layer_name"):
                raise ConfigError("nothing says which layer it remembers")
            require_size_of(memory, state.layer(memory.layer_name.removesuffix(scope.suffix)))


def complete_generator(scope: Scope) -> None:
    state, generator = current(), scope.model.generator
    with about(f"the eos layer of group '{scope.name}'"):
        state.layer(generator.eos_layer_name.removesuffix(scope.suffix))
    for name in scope.model.layer_names:
        if (layer := state.layers[name]).type == "maxid" and not layer.HasField("beam_size"):
            layer.beam_size = generator.beam_size


@predefined
def RecurrentLayerGroupEnd(name: str) -> None:
    """Closes the group, and adds an outer layer for each of its out-links."""
    state, scope = current(), current_group("RecurrentLayerGroupEnd")
    if name != scope.name:
        raise ConfigError(f"cannot end group '{name}': the open one is '{scope.name}'")
    check_memories(scope)
    if generates := scope.model.HasField("generator"):
        complete_generator(scope)
    state.scopes.pop()
    with about(f"the out-links of group '{name}'"):
        for link in scope.outputs:
            inner = state.layer(link, scope)
            outer = Layer(link, "data" if generates else "gather_agent", size=inner.size)
            scope.model.out_links.add(layer_name=inner.name, link_name=outer.config.name)
