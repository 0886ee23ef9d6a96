"""Attention, and the layers that tell it the positions of steps."""

import math
from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_float, as_int, positive_int
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect

from ..attrs import ExtraAttr
from ..layer_output import LayerOutput, as_layers, auto_name
from .add_layer import add_layer

__all__ = ["attention_layer", "position_layer", "rotary_layer"]

ROTARY_BASE = 10000


def attention_layer(
    query: LayerOutput,
    key: LayerOutput,
    value: LayerOutput,
    num_heads: int,
    causal: bool = False,
    num_kv_heads: int | None = None,
    drop_rate: float = 0,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Multi-head attention (Vaswani et al., 2017): softmax(Q K^T / sqrt(d)) V in each head.

    A head is d adjacent columns. The layer has no parameters, and its memory grows in proportion to
    the length of the sequences.

    Args:
        query: a sequence. The result has its steps and its size.
        key, value: sequences with the same steps as each other, of size d * `num_kv_heads`.
        num_heads: the heads of `query`.
        causal: whether step i sees only the keys 0 to i.
        num_kv_heads: the heads of `key` and `value`, by default `num_heads`, which it must divide.
        drop_rate: inverted dropout of the attention weights.

    Example:
        q, k, v = (fc_layer(input=states, size=256, act=LinearActivation()) for _ in range(3))
        mixed = attention_layer(query=q, key=k, value=v, num_heads=4, causal=True)
    """
    return add_layer(
        auto_name(name, "attention"),
        "attention",
        as_layers([query, key, value]),
        layer_attr=layer_attr,
        num_heads=num_heads,
        num_kv_heads=num_kv_heads,
        causal=causal,
        attention_drop_rate=drop_rate,
    )


def head_width(layer: LayerBuilder, num_heads: int) -> int:
    heads = positive_int(num_heads, f"layer '{layer.name}': num_heads")
    first = layer.input_layers[0]
    if first.size % heads:
        layer.fail(f"num_heads={heads} does not divide the size of '{first.name}', {first.size}")
    return int(first.size) // heads


@layer_type("attention")
def declare_attention(
    name: str,
    inputs: Inputs,
    num_heads: int,
    num_kv_heads: int | None = None,
    causal: bool = False,
    attention_drop_rate: float = 0,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "attention", inputs, **fields)
    layer.require_inputs(3)
    width = head_width(layer, num_heads)
    key_heads = num_heads if num_kv_heads is None else num_kv_heads
    if num_heads % positive_int(key_heads, f"layer '{name}': num_kv_heads"):
        layer.fail(f"num_kv_heads={key_heads} does not divide num_heads={num_heads}")
    for index in (1, 2):
        layer.require_size(index, width * key_heads)
    if not 0 <= as_float(attention_drop_rate, f"layer '{name}': drop_rate") < 1:
        layer.fail(f"drop_rate is {attention_drop_rate}; it must be from 0 to below 1")
    layer.set(num_heads=num_heads, num_kv_heads=key_heads, causal=causal)
    layer.set(attention_drop_rate=attention_drop_rate)
    layer.set_size(layer.input_layers[0].size)
    return layer


def position_layer(
    input: LayerOutput,
    max_length: int = 512,
    first_position: int = 0,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The position of each step in its sequence, as an id for an `embedding_layer`.

    Args:
        input: a sequence of any kind.
        max_length: the layer's size, which all ids are below. A longer sequence is an error.
        first_position: the id of the first step.

    Example:
        places = embedding_layer(input=position_layer(input=words, max_length=128), size=256)
    """
    name, parents = auto_name(name, "position"), as_layers([input])
    size = positive_int(max_length, f"layer '{name}': max_length")
    return add_layer(
        name, "position", parents, layer_attr=layer_attr, size=size, first_position=first_position
    )


@layer_type("position")
def declare_position(
    name: str, inputs: Inputs, size: int, first_position: int = 0, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "position", inputs, **fields)
    layer.require_inputs(1)
    if not 0 <= as_int(first_position, f"layer '{name}': first_position") < layer.set_size(size):
        layer.fail(f"first_position is {first_position}; it must be from 0 to below {size}")
    layer.set(first_position=first_position)
    return layer


def rotary_layer(
    input: LayerOutput,
    num_heads: int,
    base: float = ROTARY_BASE,
    frequencies: Sequence[float] | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Rotary position embedding (Su et al., 2021), for the query and the key of an attention.

    In each head of width d, columns i and i + d/2 are turned by the angle position * base^(-2i/d):
    (a, b) becomes (a cos - b sin, b cos + a sin).

    Args:
        input: a sequence.
        num_heads: its heads, whose width must be even.
        base: the longest wavelength is about 2 pi times this.
        frequencies: d/2 numbers in place of base^(-2i/d).

    Example:
        turned = rotary_layer(input=queries, num_heads=4)
    """
    name, parents = auto_name(name, "rotary"), as_layers([input])
    if frequencies is not None and base != ROTARY_BASE:
        no_effect("base", f"beside the frequencies of layer '{name}'")
    return add_layer(
        name,
        "rotary",
        parents,
        layer_attr=layer_attr,
        num_heads=num_heads,
        base=base,
        frequencies=frequencies,
    )


@layer_type("rotary")
def declare_rotary(
    name: str,
    inputs: Inputs,
    num_heads: int,
    base: float = ROTARY_BASE,
    frequencies: Sequence[float] | None = None,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "rotary", inputs, **fields)
    layer.require_inputs(1)
    width = head_width(layer, num_heads)
    if width % 2:
        layer.fail(f"its heads have an odd width, {width}, and it turns pairs of columns")
    if not 0 < as_float(base, f"layer '{name}': base") < math.inf:
        layer.fail(f"base is {base}; it must be above 0")
    if frequencies is None:
        frequencies = [base ** (-i / width) for i in range(0, width, 2)]
    if len(frequencies) != width // 2:
        layer.fail(f"it needs {width // 2} frequencies, not {len(frequencies)}")
    layer.set(num_heads=num_heads)
    layer.config.rotary_frequencies.extend(as_float(x, "a frequency") for x in frequencies)
    layer.set_size(layer.input_layers[0].size)
    return layer
