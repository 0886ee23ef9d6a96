"""The terms of a `mixed_layer`. Projections can also go into a `concat_layer`."""

from collections.abc import Sequence
from typing import Any

from paddle.config.layers.mixed import ProjectionType, Term
from paddle.config.layers.projections import (
    DotMulOperator,
    DotMulProjection,
    FullMatrixProjection,
    IdentityOffsetProjection,
    IdentityProjection,
    ScalingProjection,
    SliceProjection,
    TableProjection,
    TransposedFullMatrixProjection,
)
from paddle.errors import ConfigError

from ..attrs import ParamAttr
from ..layer_base import (
    LayerOutput,
    keywords_of,
    layers_of,
)

__all__ = [
    "dotmul_operator",
    "dotmul_projection",
    "full_matrix_projection",
    "identity_projection",
    "scaling_projection",
    "slice_projection",
    "table_projection",
    "trans_full_matrix_projection",
]


def term_over(input: LayerOutput, projection: type[ProjectionType], **arguments: Any) -> Term:
    parents = layers_of([input])
    term = projection(input.name, **arguments)
    term.parents = parents
    return term


def full_matrix_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """x W, with a weight of [size of x, size].

    Args:
        input: dense or sparse.
        size: by default that of the layer.

    Example:
        mixed_layer(size=64, input=full_matrix_projection(input=x))
    """
    return term_over(input, FullMatrixProjection, size=size, **keywords_of(param_attr))


def trans_full_matrix_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """x W^T, with a weight of [size, size of x], which a layer that goes the other way can share.

    Args:
        input: dense or sparse.
        size: by default that of the layer.

    Example:
        trans_full_matrix_projection(input=state, size=5000, param_attr=ParamAttr(name="words"))
    """
    return term_over(input, TransposedFullMatrixProjection, size=size, **keywords_of(param_attr))


def table_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """For each id, its row of a table of [size of the input, size]. The id -1 gives zeros.

    Args:
        input: a layer of ids.
        size: by default that of the layer.

    Example:
        mixed_layer(size=64, input=[table_projection(word), table_projection(position)])
    """
    return term_over(input, TableProjection, size=size, **keywords_of(param_attr))


def identity_projection(
    input: LayerOutput, offset: int | None = None, size: int | None = None
) -> Term:
    """The input itself, or some of its columns.

    Args:
        offset: take the columns from here on, as many as the layer is wide.
        size: how many, if nothing else gives the layer a size. By default all that are left.

    Example:
        second_half = mixed_layer(size=32, input=identity_projection(input=both, offset=32))
    """
    if offset is None:
        return term_over(input, IdentityProjection, size=size or 0)
    return term_over(input, IdentityOffsetProjection, offset=offset, size=size or 0)


def slice_projection(input: LayerOutput, slices: Sequence[Sequence[int]]) -> Term:
    """Ranges of channels, side by side.

    Args:
        input: a convolution layer.
        slices: half-open (start, end) pairs, ascending and without overlap.

    Example:
        mixed_layer(input=slice_projection(input=maps, slices=[(0, 4), (8, 12)]))
    """
    return term_over(input, SliceProjection, slices=slices)


def dotmul_projection(input: LayerOutput, param_attr: ParamAttr | None = None) -> Term:
    """x * w, with a weight for each column.

    Args:
        input: a dense layer.

    Example:
        mixed_layer(input=dotmul_projection(input=state))
    """
    return term_over(input, DotMulProjection, **keywords_of(param_attr))


def scaling_projection(input: LayerOutput, param_attr: ParamAttr | None = None) -> Term:
    """w * x, with a single weight.

    Args:
        input: a dense layer.

    Example:
        mixed_layer(input=[identity_projection(x), scaling_projection(branch)])
    """
    return term_over(input, ScalingProjection, **keywords_of(param_attr))


def dotmul_operator(
    a: LayerOutput | None = None,
    b: LayerOutput | None = None,
    scale: float = 1,
    **kwargs: LayerOutput,
) -> Term:
    """scale * a * b, element by element.

    Args:
        a, b: layers of one size. Older configs call them x and y.

    Example:
        mixed_layer(input=dotmul_operator(a=gate, b=candidate))
    """
    if unknown := sorted(kwargs.keys() - {"x", "y"}):
        raise ConfigError(f"dotmul_operator has no argument '{unknown[0]}'")
    parents = layers_of([kwargs.get("x", a), kwargs.get("y", b)])
    term = DotMulOperator([parent.name for parent in parents], scale)
    term.parents = parents
    return term
