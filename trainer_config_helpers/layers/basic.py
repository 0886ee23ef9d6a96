"""The layers that nearly every network has."""

from paddle.config.fields import as_list
from paddle.config.layers.mixed import Term, Terms
from paddle.config.layers.projections import TableProjection
from paddle.config.no_effect import no_effect

from ..activations import BaseActivation, LinearActivation, TanhActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import (
    BiasAttr,
    LayerOutput,
    Layers,
    ParamAttrs,
    add_layer,
    bias_of,
    device_of,
    keywords_of,
    layers_of,
    named,
    parents_of,
    warn_of_shared_weight,
    weighted,
)

__all__ = [
    "addto_layer",
    "concat_layer",
    "data_layer",
    "dropout_layer",
    "embedding_layer",
    "fc_layer",
]


def data_layer(
    name: str,
    size: int,
    depth: int | None = None,
    height: int | None = None,
    width: int | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Whatever the data source gives under this name: dense rows, sparse rows or ids.

    Args:
        size: the width of a row, or for ids how many there are.
        depth, height, width: the shape of each channel, if a row is an image. Just two numbers
            after `size` are the height and the width, as in release 0.10.

    Example:
        pixels = data_layer(name="pixels", size=784, height=28, width=28)
    """
    if depth and bool(height) != bool(width):
        depth, height, width = None, depth, height or width
    device = device_of(layer_attr, name)
    layer = add_layer(
        name, "data", [], size=size, depth=depth, height=height, width=width, device=device
    )
    if height and width:
        layer.num_filters = layer.size // (layer.height * layer.width * layer.depth)
    return layer


def fc_layer(
    input: Layers,
    size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttrs = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(sum of x_i W_i + bias), with a weight of [size of x_i, size] for each input.

    Args:
        input: one layer or several, dense or sparse.
        act: tanh by default.
        param_attr: one for all the weights, or a list with one for each.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        hidden = fc_layer(input=pixels, size=128, act=ReluActivation())
    """
    name, parents = named(name, "fc_layer"), layers_of(input)
    warn_of_shared_weight(name, parents, param_attr)
    return add_layer(
        name,
        "fc",
        parents,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        size=size,
        inputs=weighted(parents, param_attr),
        bias=bias_of(bias_attr, by_default=True),
    )


def embedding_layer(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """For each id, its row of a table of [size of the input, size]. The id -1 gives zeros.

    Args:
        input: a layer of ids.
        param_attr: with `sparse_update=True`, a batch costs only the rows that it uses.

    Example:
        vectors = embedding_layer(input=words, size=64)
    """
    name, parents = named(name, "embedding"), layers_of([input])
    table = TableProjection(input.name, **keywords_of(param_attr))
    return add_layer(
        name,
        "mixed",
        parents,
        act=LinearActivation(),
        layer_attr=layer_attr,
        size=size,
        inputs=table,
        bias=False,
    )


def addto_layer(
    input: Layers,
    act: BaseActivation | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(sum of the inputs + bias). The inputs have one size.

    Args:
        act: none by default.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.

    Example:
        residual = addto_layer(input=[x, branch], act=ReluActivation())
    """
    name, parents = named(name, "addto"), layers_of(input)
    bias = bias_of(bias_attr, by_default=False)
    layer = add_layer(
        name, "addto", parents, act=act or LinearActivation(), layer_attr=layer_attr, bias=bias
    )
    layer.num_filters = next((p.num_filters for p in reversed(parents) if p.num_filters), None)
    return layer


def concat_layer(
    input: Layers | Terms,
    act: BaseActivation | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
    bias_attr: BiasAttr = None,
) -> LayerOutput:
    """act(the inputs' rows side by side).

    Args:
        input: layers, or else projections that each have a size.
        act: none by default.
        bias_attr: a `ParamAttr` gives projections a bias.

    Example:
        features = concat_layer(input=[user, item])
    """
    name, items = named(name, "concat"), as_list(input)
    terms = [item for item in items if isinstance(item, Term)]
    if bias_attr is True:
        cure = "for a bias, give a ParamAttr" if terms else "give it to an addto_layer after it"
        no_effect("bias_attr=True", f"on layer '{name}'", cure)
    parents = parents_of(terms) if terms else layers_of(items)
    return add_layer(
        name,
        "concat2" if terms else "concat",
        parents,
        inputs=items if terms else [parent.name for parent in parents],
        act=act or LinearActivation(),
        layer_attr=layer_attr,
        bias=ParamAttr.to_bias(bias_attr),
    )


def dropout_layer(input: LayerOutput, dropout_rate: float, name: str | None = None) -> LayerOutput:
    """In training, zeroes each element with probability `dropout_rate` and leaves the others as
    they are. In testing, multiplies by 1 - `dropout_rate`.

    Example:
        hidden = dropout_layer(input=hidden, dropout_rate=0.5)
    """
    return addto_layer(
        input, name=named(name, "dropout"), layer_attr=ExtraAttr(drop_rate=dropout_rate)
    )
