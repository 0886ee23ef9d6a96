"""Layers that give one row for each span of a sequence, and `expand_layer`, their reverse."""

from typing import Any

from paddle.config.layer import warn
from paddle.errors import ConfigError

from ..attrs import ExtraAttr
from ..layer_base import BiasAttr, LayerOutput, add_layer, bias_of, layers_of, named
from ..poolings import AvgPooling, BasePoolingType, MaxPooling
from ..sequence_base import bias_only_from_attr

__all__ = [
    "AggregateLevel",
    "ExpandLevel",
    "expand_layer",
    "first_seq",
    "last_seq",
    "pooling_layer",
]


class AggregateLevel:
    """What is pooled: all rows of a sample, or, in a nested input, each sub-sequence."""

    TO_NO_SEQUENCE = EACH_TIMESTEP = "non-seq"
    TO_SEQUENCE = EACH_SEQUENCE = "seq"


class ExpandLevel:
    """What `expand_layer` has a row for: each sample, or each sub-sequence."""

    FROM_NO_SEQUENCE = FROM_TIMESTEP = "non-seq"
    FROM_SEQUENCE = "seq"


def pooling_layer(
    input: LayerOutput,
    pooling_type: BasePoolingType | None = None,
    name: str | None = None,
    bias_attr: BiasAttr = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """pool(the rows of a sequence) + bias. An empty sequence pools to zeros.

    Args:
        pooling_type: `MaxPooling` (the default), `AvgPooling`, `SumPooling` or
            `SquareRootNPooling`.
        bias_attr: True or a `ParamAttr` for a bias; there is none by default.
        agg_level: TO_SEQUENCE pools each sub-sequence of a nested input, and gives a sequence.
        stride: pools each window of so many rows, and gives a sequence. The last may be short.

    Example:
        sentence = pooling_layer(input=words, pooling_type=AvgPooling())
    """
    name, parents = named(name, "seq_pooling"), layers_of([input])
    kind = MaxPooling() if pooling_type is None else pooling_type
    own: dict[str, Any]
    if isinstance(kind, MaxPooling):
        own = {"output_max_index": kind.output_max_index}
    elif isinstance(kind, AvgPooling):
        own = {"average_strategy": kind.strategy}
    else:
        raise ConfigError(
            f"layer '{name}': pooling_type must be MaxPooling(), AvgPooling(), SumPooling() or "
            f"SquareRootNPooling(), not {kind!r}"
        )
    bias = bias_of(bias_attr, by_default=False)
    return add_layer(
        name,
        kind.name,
        parents,
        layer_attr=layer_attr,
        bias=bias,
        trans_type=agg_level,
        stride=stride,
        **own,
    )


def last_seq(
    input: LayerOutput,
    name: str | None = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The last row of each sequence, or zeros if it is empty.

    Args:
        agg_level: TO_SEQUENCE takes that of each sub-sequence.
        stride: takes that of each window of so many rows. Windows are laid from the start.

    Example:
        summary = last_seq(input=simple_lstm(input=words, size=128))
    """
    name, parents = named(name, "last_seq"), layers_of([input])
    if input.reverse:
        warn(name, f"'{input.name}' runs backwards, so its final state is its first_seq")
    return add_layer(
        name, "seqlastins", parents, layer_attr=layer_attr, trans_type=agg_level, stride=stride
    )


def first_seq(
    input: LayerOutput,
    name: str | None = None,
    agg_level: str = AggregateLevel.TO_NO_SEQUENCE,
    stride: int = -1,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The first row of each sequence, or zeros if it is empty.

    Args:
        agg_level: TO_SEQUENCE takes that of each sub-sequence.
        stride: takes that of each window of so many rows. Windows are laid from the end.

    Example:
        summary = first_seq(input=simple_lstm(input=words, size=128, reverse=True))
    """
    name, parents = named(name, "first_seq"), layers_of([input])
    if input.reverse is not None and not input.reverse:
        warn(name, f"'{input.name}' runs forwards, so its final state is its last_seq")
    return add_layer(
        name, "seqfirstins", parents, layer_attr=layer_attr, trans_type=agg_level, stride=stride
    )


def expand_layer(
    input: LayerOutput,
    expand_as: LayerOutput,
    name: str | None = None,
    bias_attr: BiasAttr = False,
    expand_level: str = ExpandLevel.FROM_NO_SEQUENCE,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A sample's one row + bias, repeated for each row that the sample has in `expand_as`.

    Args:
        expand_as: a sequence of any kind. Only its lengths are read.
        bias_attr: a `ParamAttr` for a bias.
        expand_level: with FROM_SEQUENCE, the input has a row for each sub-sequence of `expand_as`.

    Example:
        topic_per_word = expand_layer(input=topic, expand_as=words)
    """
    name, parents = named(name, "expand_layer"), layers_of([input, expand_as])
    bias = bias_only_from_attr(name, bias_attr)
    return add_layer(
        name, "expand", parents, layer_attr=layer_attr, bias=bias, trans_type=expand_level
    )
