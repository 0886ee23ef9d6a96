"""Convolution over text."""

from ..activations import BaseActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_output import LayerOutput, auto_name
from ..layers.add_layer import BiasAttr
from ..layers.dense.linear import fc_layer
from ..layers.dense.mixed import mixed_layer
from ..layers.sequence.convolution import context_projection
from ..layers.sequence.pooling import pooling_layer
from ..poolings import BasePoolingType

__all__ = ["sequence_conv_pool", "text_conv_pool"]


def sequence_conv_pool(
    input: LayerOutput,
    context_len: int,
    hidden_size: int,
    name: str | None = None,
    context_start: int | None = None,
    pool_type: BasePoolingType | None = None,
    context_proj_layer_name: str | None = None,
    context_proj_param_attr: ParamAttr | bool | None = False,
    fc_layer_name: str | None = None,
    fc_param_attr: ParamAttr | None = None,
    fc_bias_attr: BiasAttr = None,
    fc_act: BaseActivation | None = None,
    pool_bias_attr: BiasAttr = None,
    fc_attr: ExtraAttr | None = None,
    context_attr: ExtraAttr | None = None,
    pool_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A text CNN (Kim, 2014): an fc layer over each window of steps, pooled over time.

    Args:
        context_*: for the `context_projection`, NAME_conv_proj. Its padding is zeros by default.
        hidden_size: the number of filters, which is the width of the one row that each sequence
            gives.
        pool_*: for NAME, by default the maximum.
        fc_*: for NAME_conv_fc, by default with tanh and a bias.

    Example:
        features = sequence_conv_pool(input=words, context_len=3, hidden_size=128)
    """
    name = auto_name(name, "sequence_conv_pooling")
    windows = mixed_layer(
        input=context_projection(input, context_len, context_start, context_proj_param_attr),
        name=context_proj_layer_name or f"{name}_conv_proj",
        layer_attr=context_attr,
    )
    fc_name = fc_layer_name or f"{name}_conv_fc"
    features = fc_layer(windows, hidden_size, fc_act, fc_name, fc_param_attr, fc_bias_attr, fc_attr)
    return pooling_layer(features, pool_type, name, pool_bias_attr, layer_attr=pool_attr)


text_conv_pool = sequence_conv_pool
