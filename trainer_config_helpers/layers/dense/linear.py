"""Fully connected layers and embeddings."""

import math
from typing import Any

from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type
from paddle.config.no_effect import no_effect
from paddle.config.table_sizes import output_size
from paddle.errors import ConfigError

from ...activations import BaseActivation, LinearActivation, SigmoidActivation, TanhActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, Layers, as_layers, auto_name
from ..add_layer import (
    BiasAttr,
    ParamAttrs,
    add_layer,
    make_bias,
    param_kwargs,
    warn_of_shared_weight,
    weighted_inputs,
)
from .mixed import mixed_layer
from .projections import TableProjection, dotmul_operator

__all__ = ["embedding_layer", "fc_layer", "gated_unit_layer", "selective_fc_layer"]


def fc_layer(
    input: Layers,
    size: int | None = None,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttrs = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A fully connected (linear) layer: act(sum of x_i W_i + bias).

    Each input x_i has its own weight, of [size of x_i, size].

    Args:
        input: one layer or several, dense or sparse.
        size: the width of the output. The output layer for a table with one target may leave it
            out, and then has that target's size.
        act: the activation; tanh by default.
        param_attr: one for all the weights, or a list with one for each.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        hidden = fc_layer(input=pixels, size=128, act=ReluActivation())
    """
    name, parents = auto_name(name, "fc_layer"), as_layers(input)
    warn_of_shared_weight(name, parents, param_attr)
    return add_layer(
        name,
        "fc",
        parents,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        size=output_size(name) if size is None else size,
        inputs=weighted_inputs(parents, param_attr),
        bias=make_bias(bias_attr, by_default=True),
    )


@layer_type("fc", "FCLayer")
def declare_fc(
    name: str, size: int, inputs: Inputs, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "fc", inputs, **fields)
    layer.require_inputs(1, math.inf)
    size = layer.set_size(size)
    for index, input in enumerate(layer.input_layers):
        layer.add_weight(index, [input.size, size])
    layer.add_bias(bias)
    return layer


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
    """A fully connected layer that computes only the output columns that `select` lists.

    It is act(sum of x_i W_i^T + bias), in the order of the selection. All rows of a batch must
    select the same number of columns, which is the width of the result.

    Args:
        input: one layer or several, each with a weight of [size, size of x_i].
        size: the number of columns to select from.
        select: a sparse layer of `size` columns.
        act: the activation; tanh by default. A softmax runs over the selection, and a label is a
            position in it.
        pass_generation: outside training the result is sparse, and rows may differ in length.
        has_selected_colums: False computes all columns, and takes `select` as one more input.
        mul_ratio: has no effect; accepted for v1's configs.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        scores = selective_fc_layer(hidden, size=10**6, select=candidates, act=SoftmaxActivation())
    """
    name, features = auto_name(name, "selective_fc_layer"), as_layers(input)
    if select is None and has_selected_colums:
        raise ConfigError(f"layer '{name}': it needs select, or has_selected_colums=False")
    selection = [] if select is None else as_layers([select])
    warn_of_shared_weight(name, features, param_attr)
    return add_layer(
        name,
        "selective_fc",
        features + selection,
        act=act or TanhActivation(),
        layer_attr=layer_attr,
        size=size,
        inputs=[*weighted_inputs(features, param_attr), *(layer.name for layer in selection)],
        bias=make_bias(bias_attr, by_default=True),
        selective_fc_pass_generation=pass_generation,
        has_selected_colums=has_selected_colums,
        selective_fc_full_mul_ratio=mul_ratio,
    )


@layer_type("selective_fc", "SelectiveFCLayer")
def declare_selective_fc(
    name: str,
    size: int,
    inputs: Inputs,
    bias: bool | Bias = True,
    selective_fc_pass_generation: bool = False,
    has_selected_colums: bool = True,
    selective_fc_full_mul_ratio: float = 0.02,
    selective_fc_parallel_plain_mul_thread_num: int | None = None,
    **fields: Any,
) -> LayerBuilder:
    layer = LayerBuilder(name, "selective_fc", inputs, **fields)
    layer.require_inputs(2 if has_selected_colums else 1, math.inf)
    size = layer.set_size(size)
    layer.set(
        selective_fc_pass_generation=selective_fc_pass_generation,
        has_selected_colums=has_selected_colums,
        selective_fc_full_mul_ratio=selective_fc_full_mul_ratio,
        selective_fc_parallel_plain_mul_thread_num=selective_fc_parallel_plain_mul_thread_num,
    )
    if selective_fc_full_mul_ratio != 0.02:
        no_effect("mul_ratio", f"on layer '{name}', which computes only what is selected")
    if selective_fc_pass_generation and not has_selected_colums:
        no_effect("pass_generation", f"on layer '{name}', which has no selection")
    features = layer.input_layers
    if has_selected_colums:
        features = features[:-1]
        layer.require_size(-1, size)
    for index, input in enumerate(features):
        layer.add_weight(index, [size, input.size])
    layer.add_class_bias(bias, size)
    return layer


def embedding_layer(
    input: LayerOutput,
    size: int,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """An embedding: looks up each id in a table of [size of the input, size].

    The id -1 gives zeros.

    Args:
        input: a layer of ids.
        size: the width of an embedding.
        param_attr: for the table. With `sparse_update=True`, a batch updates only the rows that it
            uses.

    Example:
        vectors = embedding_layer(input=words, size=64)
    """
    name, parents = auto_name(name, "embedding"), as_layers([input])
    table = TableProjection(input.name, **param_kwargs(param_attr))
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


def gated_unit_layer(
    input: LayerOutput,
    size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    gate_attr: ExtraAttr | None = None,
    gate_param_attr: ParamAttr | None = None,
    gate_bias_attr: BiasAttr = True,
    inproj_attr: ExtraAttr | None = None,
    inproj_param_attr: ParamAttr | None = None,
    inproj_bias_attr: BiasAttr = True,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A gated linear unit (GLU; Dauphin et al., 2017): act(x W + b) * sigmoid(x V + c).

    Args:
        size: the width of the output.
        act: the activation; none by default.
        gate_attr, gate_param_attr, gate_bias_attr: for the fc layer NAME_gate, of V and c.
        inproj_attr, inproj_param_attr, inproj_bias_attr: for NAME_input_proj, of W and b.
        layer_attr: for the product, NAME_gated_act.

    Example:
        hidden = gated_unit_layer(input=x, size=128)
    """
    name, parents = auto_name(name, "gated_unit_layer"), as_layers([input])
    value = fc_layer(
        parents,
        size,
        act or LinearActivation(),
        f"{name}_input_proj",
        inproj_param_attr,
        inproj_bias_attr,
        inproj_attr,
    )
    gate = fc_layer(
        parents,
        size,
        SigmoidActivation(),
        f"{name}_gate",
        gate_param_attr,
        gate_bias_attr,
        gate_attr,
    )
    return mixed_layer(
        input=dotmul_operator(value, gate), name=f"{name}_gated_act", layer_attr=layer_attr
    )
