"""Pooling and broadcasting over time."""

from typing import Any

from paddle.config.fields import as_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type, warn
from paddle.config.no_effect import no_effect
from paddle.errors import ConfigError

from ...attrs import ExtraAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ...poolings import AvgPooling, BasePoolingType, MaxPooling
from ..add_layer import BiasAttr, add_layer, explicit_bias, make_bias

__all__ = [
    "AggregateLevel",
    "ExpandLevel",
    "expand_layer",
    "first_seq",
    "last_seq",
    "pooling_layer",
]

STRATEGIES = ("average", "sum", "squarerootn")


class AggregateLevel:
    """The values of `agg_level`.

    TO_NO_SEQUENCE pools all steps of a sample into one row. TO_SEQUENCE pools each sub-sequence of
    a nested input. Their older names are EACH_TIMESTEP and EACH_SEQUENCE.
    """

    TO_NO_SEQUENCE = EACH_TIMESTEP = "non-seq"
    TO_SEQUENCE = EACH_SEQUENCE = "seq"


class ExpandLevel:
    """The values of `expand_level`.

    With FROM_NO_SEQUENCE (formerly FROM_TIMESTEP) the input has a row for each sample. With
    FROM_SEQUENCE it has one for each sub-sequence.
    """

    FROM_NO_SEQUENCE = FROM_TIMESTEP = "non-seq"
    FROM_SEQUENCE = "seq"


def set_level(layer: LayerBuilder, trans_type: str) -> None:
    if trans_type not in ("non-seq", "seq"):
        layer.fail(f"its level must be 'non-seq' or 'seq', not {trans_type!r}")
    layer.set(trans_type=trans_type)


def build_pooling(
    name: str,
    type: str,
    inputs: Inputs,
    trans_type: str,
    bias: bool | Bias,
    stride: int,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, type, inputs, seq_pool_stride=stride, **fields)
    layer.require_inputs(1)
    set_level(layer, trans_type)
    if trans_type == "seq" and as_int(stride, "stride") != -1:
        layer.fail("a stride cannot be used with AggregateLevel.TO_SEQUENCE")
    layer.set_size(layer.input_layers[0].size)
    layer.add_bias(bias)
    return layer


def pooling_layer(
    input: LayerOutput,
    pooling_type: BasePoolingType | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Pools each sequence over time into one row, and adds the bias. An empty sequence gives zeros.

    Args:
        pooling_type: `MaxPooling` (the default), `AvgPooling`, `SumPooling` or
            `SquareRootNPooling`.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.
        agg_level: TO_SEQUENCE pools each sub-sequence of a nested input, and gives a sequence.
        stride: pools each window of this many steps instead, and gives a sequence. The last window
            may be short.

    Example:
        sentence = pooling_layer(input=words, pooling_type=AvgPooling())
    """
    name, parents = auto_name(name, "seq_pooling"), as_layers([input])
    kind = MaxPooling() if pooling_type is None else pooling_type
    options: dict[str, Any]
    if isinstance(kind, MaxPooling):
        options = {"output_max_index": kind.output_max_index}
    elif isinstance(kind, AvgPooling):
        options = {"average_strategy": kind.strategy}
    else:
        raise ConfigError(
            f"layer '{name}': pooling_type must be MaxPooling(), AvgPooling(), SumPooling() or "
            f"SquareRootNPooling(), not {kind!r}"
        )
    bias = make_bias(bias_attr, by_default=False)
    return add_layer(
        name,
        kind.name,
        parents,
        layer_attr=layer_attr,
        bias=bias,
        trans_type=agg_level,
        stride=stride,
        **options,
    )


@layer_type("max", "MaxLayer")
def declare_max(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    output_max_index: bool | None = None,
    stride: int = -1,
    **fields: Any,
) -> LayerBuilder:
    if output_max_index and bias:
        no_effect("a bias", f"on layer '{name}', beside output_max_index")
    return build_pooling(
        name, "max", inputs, trans_type, bias, stride, output_max_index=output_max_index, **fields
    )


@layer_type("average", "AverageLayer")
def declare_average(
    name: str,
    inputs: Inputs,
    average_strategy: str = "average",
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerBuilder:
    layer = build_pooling(name, "average", inputs, trans_type, bias, stride, **fields)
    if average_strategy not in STRATEGIES:
        layer.fail(f"its strategy must be one of {', '.join(STRATEGIES)}, not {average_strategy!r}")
    layer.set(average_strategy=average_strategy)
    return layer


def last_seq(
    input: LayerOutput,
    name: str | None = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The last step of each sequence, or zeros if it is empty.

    Args:
        agg_level: TO_SEQUENCE takes the last step of each sub-sequence.
        stride: takes the last step of each window of this many steps. Windows count from the start.

    Example:
        summary = last_seq(input=simple_lstm(input=words, size=128))
    """
    name, parents = auto_name(name, "last_seq"), as_layers([input])
    if input.reverse:
        warn(name, f"'{input.name}' runs backwards, so its final state is its first_seq")
    return add_layer(
        name, "seqlastins", parents, layer_attr=layer_attr, trans_type=agg_level, stride=stride
    )


@layer_type("seqlastins", "SequenceLastInstanceLayer")
def declare_seqlastins(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerBuilder:
    return build_pooling(name, "seqlastins", inputs, trans_type, bias, stride, **fields)


def first_seq(
    input: LayerOutput,
    name: str | None = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The first step of each sequence, or zeros if it is empty.

    Args:
        agg_level: TO_SEQUENCE takes the first step of each sub-sequence.
        stride: takes the first step of each window of this many steps. Windows count from the end.

    Example:
        summary = first_seq(input=simple_lstm(input=words, size=128, reverse=True))
    """
    name, parents = auto_name(name, "first_seq"), as_layers([input])
    if input.reverse is not None and not input.reverse:
        warn(name, f"'{input.name}' runs forwards, so its final state is its last_seq")
    return add_layer(
        name, "seqfirstins", parents, layer_attr=layer_attr, trans_type=agg_level, stride=stride
    )


@layer_type("seqfirstins", "SequenceFirstInstanceLayer")
def declare_seqfirstins(
    name: str,
    inputs: Inputs,
    trans_type: str = "non-seq",
    bias: bool | Bias = False,
    stride: int = -1,
    **fields: Any,
) -> LayerBuilder:
    return declare_seqlastins(name, inputs, trans_type, bias, stride, select_first=True, **fields)


def expand_layer(
    input: LayerOutput,
    expand_as: LayerOutput,
    name: str | None = None,
    bias_attr: BiasAttr = False,
    expand_level: str = ExpandLevel.FROM_NO_SEQUENCE,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Broadcasts a sample's row, plus the bias, to every step that the sample has in `expand_as`.

    Args:
        expand_as: a sequence of any kind. Only its lengths are read.
        bias_attr: a `ParamAttr` for a bias.
        expand_level: with FROM_SEQUENCE, the input has a row for each sub-sequence of `expand_as`.

    Example:
        topic_per_word = expand_layer(input=topic, expand_as=words)
    """
    name, parents = auto_name(name, "expand_layer"), as_layers([input, expand_as])
    bias = explicit_bias(name, bias_attr)
    return add_layer(
        name, "expand", parents, layer_attr=layer_attr, bias=bias, trans_type=expand_level
    )


@layer_type("expand", "ExpandLayer")
def declare_expand(
    name: str, inputs: Inputs, trans_type: str = "non-seq", bias: bool | Bias = False, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "expand", inputs, **fields)
    layer.require_inputs(2)
    set_level(layer, trans_type)
    layer.set_size(layer.input_layers[0].size)
    layer.add_bias(bias)
    return layer
