"""The layers that stand for a recurrent group, and for values that cross its boundary or a step.

They have no inputs: their wiring is in the group's `SubModelConfig`.
"""

from paddle.config.layer import LayerDraft, layer_type


@layer_type("recurrent_layer_group", "RecurrentLayerGroup")
def recurrent_layer_group(name: str, device: int | None = None) -> LayerDraft:
    return LayerDraft(name, "recurrent_layer_group", device=device)


@layer_type("agent", "AgentLayer")
def agent(name: str, size: int, device: int | None = None) -> LayerDraft:
    layer = LayerDraft(name, "agent", device=device)
    layer.set_size(size)
    return layer


@layer_type("scatter_agent", "ScatterAgentLayer")
def scatter_agent(
    name: str,
    size: int,
    width: int | None = None,
    height: int | None = None,
    device: int | None = None,
) -> LayerDraft:
    layer = LayerDraft(name, "scatter_agent", device=device, size=size or None)
    if height and width:
        layer.set(height=height, width=width)
    return layer


@layer_type("gather_agent", "GatherAgentLayer")
def gather_agent(name: str, size: int, device: int | None = None) -> LayerDraft:
    return LayerDraft(name, "gather_agent", device=device, size=size or None)
