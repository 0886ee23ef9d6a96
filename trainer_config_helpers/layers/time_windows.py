"""The projection and the layer that look at a row's neighbours in its sequence."""

from paddle.config.fields import positive
from paddle.config.layers.mixed import Term
from paddle.config.layers.time_windows import ContextProjection

from ..activations import BaseActivation, LinearActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import LayerOutput, add_layer, keywords_of, layers_of, named, weighted
from .projections import term_over

__all__ = ["context_projection", "row_conv_layer"]


def context_projection(
    input: LayerOutput,
    context_len: int,
    context_start: int | None = None,
    padding_attr: ParamAttr | bool | None = None,
) -> Term:
    """x[t + s], x[t + s + 1], ..., x[t + s + context_len - 1], side by side.

    Args:
        context_start: s, by default -(context_len // 2).
        padding_attr: the rows beyond both ends of a sequence are a parameter, which starts from
            zeros unless this is a `ParamAttr`. With False they stay zeros.

    Example:
        trigrams = mixed_layer(input=context_projection(input=words, context_len=3))
    """
    length = positive(context_len, "context_len")
    if padding_attr is None or padding_attr is True:
        padding_attr = ParamAttr(initial_mean=0.0, initial_std=0.0)
    return term_over(
        input,
        ContextProjection,
        context_start=-(length // 2) if context_start is None else context_start,
        context_length=length,
        trainable_padding=bool(padding_attr),
        **(keywords_of(padding_attr) if padding_attr else {}),
    )


def row_conv_layer(
    input: LayerOutput,
    context_len: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(sum over j of W[j] * x[t + j]), element by element, as far as the sequence goes.

    Args:
        context_len: the rows of W: the present step, and those ahead of it.
        act: none by default.

    Example:
        ahead = row_conv_layer(input=hidden, context_len=3)
    """
    name, parents = named(name, "row_conv_layer"), layers_of([input])
    return add_layer(
        name,
        "row_conv",
        parents,
        act=act or LinearActivation(),
        layer_attr=layer_attr,
        inputs=weighted(parents, param_attr),
        context_length=context_len,
    )
