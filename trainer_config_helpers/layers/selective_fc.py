"""The fc layer that computes only some of its columns."""

from paddle.errors import ConfigError

from ..activations import BaseActivation, TanhActivation
from ..attrs import ExtraAttr
from ..layer_base import (
    BiasAttr,
    LayerOutput,
    Layers,
    ParamAttrs,
    add_layer,
    bias_of,
    layers_of,
    named,
    warn_of_shared_weight,
    weighted,
)

__all__ = ["selective_fc_layer"]


def selective_fc_layer(
    input: Layers,
    size: int,
    select: LayerOutput | None = None,
    act: BaseActivation | None = None,
    name: str | None = None,
    pass_generation: bool = False,
    has_selected_colums: bool = True,
    mul_ratio: float = 0.02,
    param_attr: ParamAttrs = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(sum of x_i W_i^T + bias), in only the columns that `select` lists, and in their order.
    All rows of a batch must list as many, and that is the width of the result.

    Args:
        input: one layer or several, each with a weight of [size, size of x_i].
        select: a sparse layer of `size` columns.
        act: tanh by default. A softmax runs over the selection, and a label is a position in it.
        pass_generation: outside training the result is sparse, and rows may differ in length.
        has_selected_colums: False computes all columns, and takes `select` as one more input.
        mul_ratio: only for v1's configs.

    Example:
        scores = selective_fc_layer(hidden, size=10**6, select=candidates, act=SoftmaxActivation())
    """
    name, features = named(name, "selective_fc_layer"), layers_of(input)
    if select is None and has_selected_colums:
        raise ConfigError(f"layer '{name}': it needs select, or has_selected_colums=False")
    selection = [] if select is None else layers_of([select])
    warn_of_shared_weight(name, features, param_attr)
    return add_layer(
        name,
        "selective_fc",
        features + selection,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        size=size,
        inputs=[*weighted(features, param_attr), *(layer.name for layer in selection)],
        bias=bias_of(bias_attr, by_default=True),
        selective_fc_pass_generation=pass_generation,
        has_selected_colums=has_selected_colums,
        selective_fc_full_mul_ratio=mul_ratio,
    )
