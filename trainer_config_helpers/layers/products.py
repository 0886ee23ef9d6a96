"""Layers that multiply rows with each other."""

from ..activations import BaseActivation, LinearActivation
from ..attrs import ExtraAttr, ParamAttr
from ..layer_base import BiasAttr, LayerOutput, add_layer, bias_of, layers_of, named, weighted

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
    """sum(input1 * input2), for each row.

    Args:
        input1, input2: layers of one size.

    Example:
        match = dot_prod_layer(input1=query, input2=key)
    """
    name, parents = named(name, "dot_prod_layer"), layers_of([input1, input2])
    return add_layer(name, "dot_prod", parents, layer_attr=layer_attr)


def out_prod_layer(
    input1: LayerOutput,
    input2: LayerOutput,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """Column i * (size of input2) + j is input1[i] * input2[j].

    Args:
        input1, input2: layers of any sizes.

    Example:
        pairs = out_prod_layer(input1=user, input2=item)
    """
    name, parents = named(name, "out_prod_layer"), layers_of([input1, input2])
    return add_layer(name, "out_prod", parents, layer_attr=layer_attr)


def linear_comb_layer(
    weights: LayerOutput,
    vectors: LayerOutput,
    size: int | None = None,
    name: str | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """The sum of weights[k] * (block k of vectors), for each row.

    Args:
        weights: they are not normalized.
        vectors: a block of `size` columns for each weight.
        size: by default what the two sizes imply.

    Example:
        read = linear_comb_layer(weights=attention, vectors=slots)
    """
    name, parents = named(name, "linear_comb_layer"), layers_of([weights, vectors])
    size = max(vectors.size // weights.size, 1) if size is None else size
    return add_layer(name, "convex_comb", parents, layer_attr=layer_attr, size=size)


convex_comb_layer = linear_comb_layer


def conv_shift_layer(
    a: LayerOutput, b: LayerOutput, name: str | None = None, layer_attr: ExtraAttr | None = None
) -> LayerOutput:
    """Column i is the sum of b[j] * a[i + j - (size of b - 1) / 2], where a wraps around.

    Args:
        b: a layer of odd size.

    Example:
        shifted = conv_shift_layer(a=focus, b=shift)
    """
    name, parents = named(name, "conv_shift_layer"), layers_of([a, b])
    return add_layer(name, "conv_shift", parents, layer_attr=layer_attr)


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
    """Column k is act(a W_k b^T + bias[k]).

    Args:
        size: the number of matrices W_k, each of [size of a, size of b].
        act: none by default.
        bias_attr: False for no bias, or a `ParamAttr`. By default it starts at 0.

    Example:
        relations = tensor_layer(a=head, b=tail, size=4)
    """
    name, parents = named(name, "tensor_layer"), layers_of([a, b])
    return add_layer(
        name,
        "tensor",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        size=size,
        inputs=[*weighted([a], param_attr), b.name],
        bias=bias_of(bias_attr, by_default=True),
    )


def factorization_machine(
    input: LayerOutput,
    factor_size: int,
    act: BaseActivation | None = None,
    name: str | None = None,
    param_attr: ParamAttr | None = None,
    layer_attr: ExtraAttr | None = None,
) -> LayerOutput:
    """act(the sum over i < j of dot(V[i], V[j]) * x[i] * x[j]). It has no linear term.

    Args:
        input: dense or sparse.
        factor_size: V is [size of the input, factor_size].
        act: none by default.

    Example:
        interactions = factorization_machine(input=features, factor_size=8)
    """
    name, parents = named(name, "factorization_machine"), layers_of([input])
    return add_layer(
        name,
        "factorization_machine",
        parents,
        layer_attr=layer_attr,
        act=act or LinearActivation(),
        inputs=weighted(parents, param_attr),
        factor_size=factor_size,
    )
