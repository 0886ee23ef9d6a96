"""Attention: a mean over a sequence, whose weights depend on a query of one row for each sample.

In a recurrent group the sequences are `StaticInput`s.
"""

import math

from paddle.errors import ConfigError

from ..activations import BaseActivation, SequenceSoftmaxActivation, TanhActivation
from ..attrs import ParamAttr
from ..layer_base import LayerOutput, layers_of, named
from ..layers.basic import concat_layer, fc_layer
from ..layers.elementwise import scaling_layer, slope_intercept_layer
from ..layers.mixed import mixed_layer
from ..layers.products import dot_prod_layer
from ..layers.projections import full_matrix_projection, identity_projection
from ..layers.sequence_pooling import expand_layer, pooling_layer
from ..poolings import SumPooling

__all__ = ["dot_product_attention", "multi_head_attention", "simple_attention"]

DOT_PRODUCT, ADDITIVE = "dot-product attention", "additive attention"


def attend(
    match: LayerOutput, values: LayerOutput, attr: ParamAttr | None, name: str, head: str = ""
) -> LayerOutput:
    """The sum over the sequence of softmax(match w) * values."""
    weights = fc_layer(
        match, 1, SequenceSoftmaxActivation(), f"{name}_softmax{head}", attr, bias_attr=False
    )
    scaled = scaling_layer(weight=weights, input=values, name=f"{name}_scaling{head}")
    return pooling_layer(input=scaled, pooling_type=SumPooling(), name=f"{name}_pooling{head}")


def projected(x: LayerOutput, size: int, name: str, attr: ParamAttr | None = None) -> LayerOutput:
    return mixed_layer(size, full_matrix_projection(x, param_attr=attr), name)


def combined(a: LayerOutput, b: LayerOutput, act: BaseActivation, name: str) -> LayerOutput:
    return mixed_layer(a.size, [identity_projection(a), identity_projection(b)], name, act)


def require_equal_sizes(name: str, query: LayerOutput, keys: LayerOutput) -> None:
    if len({layer.size for layer in layers_of([query, keys])}) > 1:
        raise ConfigError(
            f"attention '{name}': '{query.name}' and '{keys.name}' must have the same size, but "
            f"have {query.size} and {keys.size}"
        )


def simple_attention(
    encoded_sequence: LayerOutput,
    encoded_proj: LayerOutput,
    decoder_state: LayerOutput,
    transform_param_attr: ParamAttr | None = None,
    softmax_param_attr: ParamAttr | None = None,
    weight_act: BaseActivation | None = None,
    name: str | None = None,
) -> LayerOutput:
    """The sum of a[t] * encoded_sequence[t], with a = softmax(f(state W + encoded_proj[t]) v).

    Args:
        encoded_proj: a sequence as long as `encoded_sequence` and as wide as `decoder_state`.
        transform_param_attr, softmax_param_attr: for W and v.
        weight_act: f; by default tanh.

    Example:
        context = simple_attention(encoded_sequence=encoded, encoded_proj=keys, decoder_state=state)
    """
    name = named(name, "simple_attention")
    require_equal_sizes(name, decoder_state, encoded_proj)
    query = projected(decoder_state, encoded_proj.size, f"{name}_transform", transform_param_attr)
    query = expand_layer(input=query, expand_as=encoded_sequence, name=f"{name}_expand")
    match = combined(query, encoded_proj, weight_act or TanhActivation(), f"{name}_combine")
    return attend(match, encoded_sequence, softmax_param_attr, name)


def dot_product_attention(
    encoded_sequence: LayerOutput,
    attended_sequence: LayerOutput,
    transformed_state: LayerOutput,
    softmax_param_attr: ParamAttr | None = None,
    name: str | None = None,
) -> LayerOutput:
    """The sum of a[t] * attended_sequence[t], with a = softmax(w * state . encoded_sequence[t]).

    Args:
        transformed_state: as wide as `encoded_sequence`.
        softmax_param_attr: for w, a single trained number.

    Example:
        context = dot_product_attention(keys, values, transformed_state=query)
    """
    name = named(name, "dot_product_attention")
    require_equal_sizes(name, transformed_state, encoded_sequence)
    query = expand_layer(input=transformed_state, expand_as=encoded_sequence, name=f"{name}_expand")
    match = dot_prod_layer(query, encoded_sequence, name=f"{name}_dot-product")
    return attend(match, attended_sequence, softmax_param_attr, name)


def multi_head_attention(
    query: LayerOutput,
    key: LayerOutput,
    value: LayerOutput,
    key_proj_size: int,
    value_proj_size: int,
    head_num: int,
    attention_type: str,
    softmax_param_attr: ParamAttr | None = None,
    name: str | None = None,
) -> LayerOutput:
    """`head_num` attentions side by side, each over its own projections of the three inputs.

    Args:
        key_proj_size: the width k of a head's query and keys.
        value_proj_size: that of its values, and so of its part of the result.
        attention_type: "dot-product attention" matches by query . key / sqrt(k), and "additive
            attention" by tanh(query + key).
        softmax_param_attr: for the weight that turns a match into a score.

    Example:
        context = multi_head_attention(state, encoded, encoded, 32, 32, 8, "dot-product attention")
    """
    name = named(name, "multi_head_attention")
    if attention_type not in (DOT_PRODUCT, ADDITIVE):
        raise ConfigError(
            f"attention '{name}': attention_type must be '{DOT_PRODUCT}' or '{ADDITIVE}', not "
            f"{attention_type!r}"
        )
    queries = projected(query, key_proj_size * head_num, f"{name}_query_proj")
    queries = expand_layer(input=queries, expand_as=key)
    keys = projected(key, key_proj_size * head_num, f"{name}_key_proj")
    values = projected(value, value_proj_size * head_num, f"{name}_value_proj")

    def head(i: int) -> LayerOutput:
        q, k, v = (
            mixed_layer(size, identity_projection(x, offset=i * size, size=size))
            for x, size in (
                (queries, key_proj_size),
                (keys, key_proj_size),
                (values, value_proj_size),
            )
        )
        if attention_type == ADDITIVE:
            match = combined(q, k, TanhActivation(), f"{name}_combine_{i}")
        else:
            match = slope_intercept_layer(
                input=dot_prod_layer(q, k, name=f"{name}_dot-product_{i}"),
                slope=math.sqrt(1 / key_proj_size),
                name=f"{name}_dot-product_scaling_{i}",
            )
        return attend(match, v, softmax_param_attr, name, f"_{i}")

    return concat_layer(input=[head(i) for i in range(head_num)])
