"""Dot, outer, bilinear and factorized products."""

import math
from typing import Any

from paddle.config.fields import positive_int
from paddle.config.inputs import Bias
from paddle.config.layer import Inputs, LayerBuilder, layer_type

from ...activations import BaseActivation, LinearActivation
from ...attrs import ExtraAttr, ParamAttr
from ...layer_output import LayerOutput, as_layers, auto_name
from ..add_layer import BiasAttr, add_layer, make_bias, weighted_inputs

__all__ = [
    "conv_shift_layer",
    "convex_comb_layer",
    "dot_prod_layer",
    "factorization_machine",
    "linear_comb_layer",
    "out_prod_layer",
    "tensor_layer",
]


def dot_prod_layer(
    input1: LayerOutput,
    input2: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The dot product of two rows: sum(input1 * input2).

    Args:
        input1, input2: layers of equal size.

    Example:
        match = dot_prod_layer(input1=query, input2=key)
    """
    name, parents = auto_name(name, "dot_prod_layer"), as_layers([input1, input2])
    return add_layer(name, "dot_prod", parents, layer_attr=layer_attr)


@layer_type("dot_prod", "DotProdLayer")
def declare_dot_prod(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "dot_prod", inputs, **fields)
    layer.require_inputs(2)
    layer.require_equal_sizes()
    layer.set_size(1)
    return layer


def out_prod_layer(
    input1: LayerOutput,
    input2: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The outer product of two rows, flattened.

    Column i * (size of input2) + j is input1[i] * input2[j].

    Args:
        input1, input2: layers of any sizes.

    Example:
        pairs = out_prod_layer(input1=user, input2=item)
    """
    name, parents = auto_name(name, "out_prod_layer"), as_layers([input1, input2])
    return add_layer(name, "out_prod", parents, layer_attr=layer_attr)


@layer_type("out_prod", "OuterProdLayer")
def declare_out_prod(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "out_prod", inputs, **fields)
    layer.require_inputs(2)
    layer.set_size(math.prod(input.size for input in layer.input_layers))
    return layer


def linear_comb_layer(
    weights: LayerOutput,
    vectors: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A weighted sum of vectors: the sum of weights[k] * (block k of vectors), for each row.

    Args:
        weights: a weight for each vector. They are not normalized.
        vectors: a block of `size` columns for each weight.
        size: the width of one vector; by default the size of `vectors` over that of `weights`.

    Example:
        read = linear_comb_layer(weights=attention, vectors=slots)
    """
    name, parents = auto_name(name, "linear_comb_layer"), as_layers([weights, vectors])
    size = max(vectors.size // weights.size, 1) if size is None else size
    return add_layer(name, "convex_comb", parents, layer_attr=layer_attr, size=size)


convex_comb_layer = linear_comb_layer


@layer_type("convex_comb", "ConvexCombinationLayer")
def declare_convex_comb(name: str, size: int, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "convex_comb", inputs, **fields)
    layer.require_inputs(2)
    layer.require_size(1, layer.set_size(size) * layer.input_layers[0].size)
    return layer


def conv_shift_layer(
    a: LayerOutput, b: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Circular convolution, as in the Neural Turing Machine (Graves et al., 2014).

    Column i is the sum of b[j] * a[i + j - (size of b - 1) / 2], where a wraps around.

    Args:
        a: the signal.
        b: the kernel, a layer of odd size.

    Example:
        shifted = conv_shift_layer(a=focus, b=shift)
    """
    name, parents = auto_name(name, "conv_shift_layer"), as_layers([a, b])
    return add_layer(name, "conv_shift", parents, layer_attr=layer_attr)


@layer_type("conv_shift", "ConvShiftLayer")
def declare_conv_shift(name: str, inputs: Inputs, **fields: Any) -> LayerBuilder:
    layer = LayerBuilder(name, "conv_shift", inputs, **fields)
    layer.require_inputs(2)
    if (taps := layer.input_layers[1]).size % 2 == 0:
        layer.fail(f"its input '{taps.name}' must have an odd size, not {taps.size}")
    layer.set_size(layer.input_layers[0].size)
    return layer


def tensor_layer(
    a: LayerOutput,
    b: LayerOutput,
    size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    bias_attr: BiasAttr = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """A bilinear layer: column k is act(a W_k b^T + bias[k]).

    Args:
        a, b: dense layers of any sizes.
        size: the number of matrices W_k, each of [size of a, size of b].
        act: the activation; none by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        relations = tensor_layer(a=head, b=tail, size=4)
    """
    name, parents = auto_name(name, "tensor_layer"), as_layers([a, b])
    return add_layer(
        name,
        "tensor",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        size=size,
        inputs=[*weighted_inputs([a], param_attr), b.name],
        bias=make_bias(bias_attr, by_default=True),
    )


@layer_type("tensor", "TensorLayer")
def declare_tensor(
    name: str, size: int, inputs: Inputs, bias: bool | Bias = True, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "tensor", inputs, **fields)
    layer.require_inputs(2)
    a, b = layer.input_layers
    layer.add_weight(0, [a.size, b.size, layer.set_size(size)])
    layer.add_bias(bias)
    return layer


def factorization_machine(
    input: LayerOutput,
    factor_size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The pairwise interactions of a factorization machine (Rendle, 2010).

    It is act(the sum over i < j of dot(V[i], V[j]) * x[i] * x[j]). Add an `fc_layer` for the linear
    part.

    Args:
        input: dense or sparse.
        factor_size: V is [size of the input, factor_size].
        act: the activation; none by default.

    Example:
        interactions = factorization_machine(input=features, factor_size=8)
    """
    name, parents = auto_name(name, "factorization_machine"), as_layers([input])
    return add_layer(
        name,
        "factorization_machine",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        inputs=weighted_inputs(parents, param_attr),
        factor_size=factor_size,
    )


@layer_type("factorization_machine", "FactorizationMachineLayer")
def declare_factorization_machine(
    name: str, inputs: Inputs, factor_size: int, **fields: Any
) -> LayerBuilder:
    layer = LayerBuilder(name, "factorization_machine", inputs, **fields)
    layer.require_inputs(1)
    factors = positive_int(factor_size, f"layer '{name}': factor_size")
    layer.set(size=1, factor_size=factors)
    layer.add_weight(0, [layer.input_layers[0].size, factors])
    return layer
