"""Attention.

Attention is a weighted mean over a sequence, for a query of one row per sample. In a recurrent
group, pass the sequences as `StaticInput`s.
"""

import math

from paddle.errors import ConfigError

from ..activations import BaseActivation, SequenceSoftmaxActivation, TanhActivation
from ..attrs import ParamAttr
from ..layer_output import LayerOutput, as_layers, auto_name
from ..layers.dense.elementwise import scaling_layer, slope_intercept_layer
from ..layers.dense.linear import fc_layer
from ..layers.dense.merge import concat_layer
from ..layers.dense.mixed import mixed_layer
from ..layers.dense.products import dot_prod_layer
from ..layers.dense.projections import full_matrix_projection, identity_projection
from ..layers.sequence.pooling import expand_layer, pooling_layer
from ..poolings import SumPooling

__all__ = ["dot_product_attention", "multi_head_attention", "simple_attention"]

DOT_PRODUCT, ADDITIVE = "dot-product attention", "additive attention"


def attend(
    energy: LayerOutput, values: LayerOutput, attr: ParamAttr | None, name: str, head: str = ""
) -> LayerOutput:
    """The sum over the sequence of softmax(energy w) * values."""
    weights = fc_layer(
        energy, 1, SequenceSoftmaxActivation(), f"{name}_softmax{head}", attr, bias_attr=False
    )
    scaled = scaling_layer(weight=weights, input=values, name=f"{name}_scaling{head}")
    return pooling_layer(input=scaled, pooling_type=SumPooling(), name=f"{name}_pooling{head}")


def project(x: LayerOutput, size: int, name: str, attr: ParamAttr | None = None) -> LayerOutput:
    return mixed_layer(size, full_matrix_projection(x, param_attr=attr), name)


def add_and_activate(a: LayerOutput, b: LayerOutput, act: BaseActivation, name: str) -> LayerOutput:
    return mixed_layer(a.size, [identity_projection(a), identity_projection(b)], name, act)


def require_equal_sizes(name: str, query: LayerOutput, keys: LayerOutput) -> None:
    if len({layer.size for layer in as_layers([query, keys])}) > 1:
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
    """Additive attention (Bahdanau et al., 2015).

        a = softmax(f(decoder_state W + encoded_proj[t]) v)
        result = the sum of a[t] * encoded_sequence[t]

    Args:
        encoded_sequence: the values.
        encoded_proj: the keys: a sequence as long as `encoded_sequence` and as wide as
            `decoder_state`.
        decoder_state: the query.
        transform_param_attr, softmax_param_attr: for W and v.
        weight_act: f; by default tanh.

    Example:
        context = simple_attention(encoded_sequence=encoded, encoded_proj=keys, decoder_state=state)
    """
    name = auto_name(name, "simple_attention")
    require_equal_sizes(name, decoder_state, encoded_proj)
    query = project(decoder_state, encoded_proj.size, f"{name}_transform", transform_param_attr)
    query = expand_layer(input=query, expand_as=encoded_sequence, name=f"{name}_expand")
    energy = add_and_activate(
        query, encoded_proj, weight_act or TanhActivation(), f"{name}_combine"
    )
    return attend(energy, encoded_sequence, softmax_param_attr, name)


def dot_product_attention(
    encoded_sequence: LayerOutput,
    attended_sequence: LayerOutput,
    transformed_state: LayerOutput,
    softmax_param_attr: ParamAttr | None = None,
    name: str | None = None,
) -> LayerOutput:
    """Dot-product attention.

        a = softmax(w * dot(transformed_state, encoded_sequence[t]))
        result = the sum of a[t] * attended_sequence[t]

    Args:
        encoded_sequence: the keys.
        attended_sequence: the values, a sequence of the same length.
        transformed_state: the query, as wide as the keys.
        softmax_param_attr: for w, a single trained number.

    Example:
        context = dot_product_attention(keys, values, transformed_state=query)
    """
    name = auto_name(name, "dot_product_attention")
    require_equal_sizes(name, transformed_state, encoded_sequence)
    query = expand_layer(input=transformed_state, expand_as=encoded_sequence, name=f"{name}_expand")
    energy = dot_prod_layer(query, encoded_sequence, name=f"{name}_dot-product")
    return attend(energy, attended_sequence, softmax_param_attr, name)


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
    """Multi-head attention (Vaswani et al., 2017) for one query per sample.

    Each head has its own projections of the three inputs, and the heads' results are concatenated.

    Args:
        query: a row for each sample.
        key, value: sequences of the same length.
        key_proj_size: the width k of a head's query and keys.
        value_proj_size: the width of a head's values, and so of its part of the result.
        head_num: the number of heads.
        attention_type: "dot-product attention" compares by dot(query, key) / sqrt(k), and "additive
            attention" by tanh(query + key).
        softmax_param_attr: for the weight that turns that comparison into a logit.

    Example:
        context = multi_head_attention(state, encoded, encoded, 32, 32, 8, "dot-product attention")
    """
    name = auto_name(name, "multi_head_attention")
    if attention_type not in (DOT_PRODUCT, ADDITIVE):
        raise ConfigError(
            f"attention '{name}': attention_type must be '{DOT_PRODUCT}' or '{ADDITIVE}', not "
            f"{attention_type!r}"
        )
    queries = project(query, key_proj_size * head_num, f"{name}_query_proj")
    queries = expand_layer(input=queries, expand_as=key)
    keys = project(key, key_proj_size * head_num, f"{name}_key_proj")
    values = project(value, value_proj_size * head_num, f"{name}_value_proj")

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
            energy = add_and_activate(q, k, TanhActivation(), f"{name}_combine_{i}")
        else:
            energy = slope_intercept_layer(
                input=dot_prod_layer(q, k, name=f"{name}_dot-product_{i}"),
                slope=math.sqrt(1 / key_proj_size),
                name=f"{name}_dot-product_scaling_{i}",
            )
        return attend(energy, v, softmax_param_attr, name, f"_{i}")

    return concat_layer(input=[head(i) for i in range(head_num)])
