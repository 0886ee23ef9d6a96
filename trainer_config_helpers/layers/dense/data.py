"""The network's input layer."""

from paddle.config.layer import LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.table_sizes import size_from_columns

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput
from ..add_layer import add_layer, device_only

__all__ = ["data_layer"]


def data_layer(
    name: str,
    size: int | None = None,
    depth: int | None = None,
    height: int | None = None,
    width: int | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An input of the network: the dense rows, sparse rows or ids that the data source gives.

    Args:
        name: the name under which the data source gives it.
        size: the width of a row. For ids, the number of possible values. Below
            `define_table_sources` it may be left out, and then comes from the columns.
        depth, height, width: the shape of each channel, if a row is an image. Two positional
            numbers after `size` are the height and the width, as in v1's 0.10.

    Example:
        pixels = data_layer(name="pixels", size=784, height=28, width=28)
    """
    if depth and bool(height) != bool(width):
        depth, height, width = None, depth, height or width
    if size is None:
        size = size_from_columns(name)
    device = device_only(layer_attr, name)
    layer = add_layer(
        name, "data", [], size=size, depth=depth, height=height, width=width, device=device
    )
    if height and width:
        layer.num_filters = layer.size // (layer.height * layer.width * layer.depth)
    return layer


@layer_type("data", "DataLayer")
def declare_data(
    name: str,
    size: int,
    depth: int | None = None,
    height: int | None = None,
    width: int | None = None,
    device: int | None = None,
) -> LayerBuilder:
    layer = LayerBuilder(name, "data", device=device, depth=depth or None)
    size = layer.set_size(size)
    if bool(height) != bool(width):
        no_effect("a height or a width", f"alone on layer '{name}'", "give both")
    if height and width:
        layer.set(height=height, width=width)
        if size % (height * width * (depth or 1)):
            shape = " x ".join(str(side) for side in (depth, height, width) if side)
            layer.fail(f"its size {size} is not a whole number of channels of {shape}")
    return layer
