"""The two texts of a pair."""

from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import add_layer, device_only

__all__ = ["token_type_layer"]


def token_type_layer(
    input: LayerOutput,
    separator_id: int | None = None,
    size: int = 2,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """BERT's token types: the id 0 up to and including a sequence's first separator, and then 1.

    Args:
        input: a sequence of ids.
        separator_id: the token that ends the first text. Without it, every step gets 0.
        size: the rows of the embedding that reads it.

    Example:
        types = embedding_layer(input=token_type_layer(input=pair, separator_id=102), size=64)
    """
    name, parents = auto_name(name, "token_type_layer"), as_layers([input])
    device = device_only(layer_attr, name)
    return add_layer(
        name, "token_type", parents, size=size, separator_id=separator_id, device=device
    )


@layer_type("token_type", "TokenTypeLayer")
def declare_token_type(
    name: str,
    inputs: Inputs,
    size: int = 2,
    separator_id: int | None = None,
    device: int | None = None,
) -> LayerBuilder:
    layer = LayerBuilder(name, "token_type", inputs, separator_id=separator_id, device=device)
    layer.require_inputs(1)
    if layer.set_size(size) < 2 and separator_id is not None:
        layer.fail("with a separator its size must be 2 or more")
    if separator_id is not None and separator_id >= (tokens := layer.input_layers[0].size):
        layer.fail(f"separator_id is {separator_id}, but its input has only {tokens} ids")
    return layer
