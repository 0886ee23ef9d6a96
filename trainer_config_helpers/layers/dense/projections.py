"""Projections and operators.

They are the terms of a `mixed_layer`. `concat_layer` takes projections too.
"""

from collections.abc import Sequence
from typing import Any

from paddle.config.fields import as_int, as_list, set_fields
from paddle.config.state import Message, predefined
from paddle.errors import ConfigError

from ...attrs import ParamAttr
from ...layer_output import LayerOutput, as_layers
from ..add_layer import param_kwargs
from .mixed import BaseProjection, Operator, Term, make_projection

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


def full_matrix_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """The matrix product x W, with a weight of [size of x, size].

    Args:
        input: dense or sparse.
        size: the width of the output; by default that of the mixed layer.

    Example:
        mixed_layer(size=64, input=full_matrix_projection(input=x))
    """
    return make_projection(input, FullMatrixProjection, size=size, **param_kwargs(param_attr))


@predefined
class FullMatrixProjection(BaseProjection):
    """x W"""

    type = "fc"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [input_size, output_size]


def trans_full_matrix_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """The matrix product x W^T, with a weight of [size, size of x]. Use it to tie weights.

    Args:
        input: dense or sparse.
        size: the width of the output; by default that of the mixed layer.

    Example:
        trans_full_matrix_projection(input=state, size=5000, param_attr=ParamAttr(name="words"))
    """
    return make_projection(
        input, TransposedFullMatrixProjection, size=size, **param_kwargs(param_attr)
    )


@predefined
class TransposedFullMatrixProjection(BaseProjection):
    """x W^T"""

    type = "trans_fc"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [output_size, input_size]


def table_projection(
    input: LayerOutput, size: int = 0, param_attr: ParamAttr | None = None
) -> Term:
    """An embedding: looks up each id in a table of [size of the input, size].

    The id -1 gives zeros.

    Args:
        input: a layer of ids.
        size: the width of an embedding; by default that of the mixed layer.

    Example:
        mixed_layer(size=64, input=[table_projection(word), table_projection(position)])
    """
    return make_projection(input, TableProjection, size=size, **param_kwargs(param_attr))


@predefined
class TableProjection(FullMatrixProjection):
    """Row `id` of the weight."""

    type = "table"


def identity_projection(
    input: LayerOutput, offset: int | None = None, size: int | None = None
) -> Term:
    """The input itself, or a range of its columns.

    Args:
        offset: the first column of the range, which is as wide as the mixed layer.
        size: the width of the range, if nothing else gives the mixed layer a size. By default it
            runs to the last column.

    Example:
        second_half = mixed_layer(size=32, input=identity_projection(input=both, offset=32))
    """
    if offset is None:
        return make_projection(input, IdentityProjection, size=size or 0)
    return make_projection(input, IdentityOffsetProjection, offset=offset, size=size or 0)


@predefined
class IdentityProjection(BaseProjection):
    """x"""

    type = "identity"

    def infer_size(self, input: Message) -> int:
        return int(input.size)


@predefined
class IdentityOffsetProjection(BaseProjection):
    """The columns of x from `offset` on, as many as the layer is wide."""

    type = "identity_offset"

    def __init__(self, input_layer_name: str, offset: int, *more: Any, **attributes: Any) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        self.offset = as_int(offset, "offset")

    def infer_size(self, input: Message) -> int:
        return 0

    def fallback_size(self, input: Message) -> int:
        return self.size or max(int(input.size) - self.offset, 1)

    def fill_config(self, conf: Message, input: Message) -> None:
        if not 0 <= self.offset <= input.size - conf.output_size:
            raise ConfigError(
                f"it takes {conf.output_size} columns from offset {self.offset} of "
                f"'{input.name}', which has size {input.size}"
            )
        conf.offset = self.offset


def slice_projection(input: LayerOutput, slices: Sequence[Sequence[int]]) -> Term:
    """Concatenates ranges of a convolution's channels, or of any other layer's columns.

    Args:
        slices: half-open (start, end) pairs, ascending and without overlap.

    Example:
        mixed_layer(input=slice_projection(input=maps, slices=[(0, 4), (8, 12)]))
    """
    return make_projection(input, SliceProjection, slices=slices)


@predefined
class SliceProjection(BaseProjection):
    """Half-open ranges of a convolution's channels, concatenated."""

    type = "slice"

    def __init__(
        self, input_layer_name: str, slices: Sequence[Sequence[int]], *more: Any, **attributes: Any
    ) -> None:
        super().__init__(input_layer_name, *more, **attributes)
        if not slices or not all(len(as_list(pair)) == 2 for pair in slices):
            raise ConfigError(f"slices must be a list of (start, end) pairs, not {slices!r}")
        self.slices = [(as_int(start, "start"), as_int(end, "end")) for start, end in slices]

    def columns(self, input: Message) -> list[tuple[int, int]]:
        is_convolution = input.type in ("exconv", "cudnn_conv")
        count, unit = (input.num_filters, "channels") if is_convolution else (input.size, "columns")
        bounds = [0, *(bound for pair in self.slices for bound in pair), count]
        if bounds != sorted(bounds):
            raise ConfigError(
                f"slices must ascend without overlap within the {count} {unit} of "
                f"'{input.name}', but are {self.slices}"
            )
        pixels = input.size // count
        return [(start * pixels, end * pixels) for start, end in self.slices]

    def infer_size(self, input: Message) -> int:
        if not (width := sum(end - start for start, end in self.columns(input))):
            raise ConfigError(f"the slices {self.slices} of '{input.name}' are empty")
        return width

    def fill_config(self, conf: Message, input: Message) -> None:
        for start, end in self.columns(input):
            conf.slices.add(start=start, end=end)


def dotmul_projection(input: LayerOutput, param_attr: ParamAttr | None = None) -> Term:
    """The elementwise product x * w, with a trained weight for each column.

    Args:
        input: a dense layer.

    Example:
        mixed_layer(input=dotmul_projection(input=state))
    """
    return make_projection(input, DotMulProjection, **param_kwargs(param_attr))


@predefined
class DotMulProjection(IdentityProjection):
    """x * w, element by element."""

    type = "dot_mul"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [1, output_size]


def scaling_projection(input: LayerOutput, param_attr: ParamAttr | None = None) -> Term:
    """w * x, where w is one trained number.

    Args:
        input: a dense layer.

    Example:
        mixed_layer(input=[identity_projection(x), scaling_projection(branch)])
    """
    return make_projection(input, ScalingProjection, **param_kwargs(param_attr))


@predefined
class ScalingProjection(IdentityProjection):
    """x times a single weight."""

    type = "scaling"

    def weight_dims(self, input_size: int, output_size: int) -> list[int]:
        return [1, 1]


def dotmul_operator(
    a: LayerOutput | None = None,
    b: LayerOutput | None = None,
    scale: float = 1,
    **kwargs: LayerOutput,
) -> Term:
    """The elementwise (Hadamard) product of two layers: scale * a * b.

    Args:
        a, b: layers of equal size.
        scale: a constant factor.
        kwargs: `x` and `y`, the older names of `a` and `b`.

    Example:
        mixed_layer(input=dotmul_operator(a=gate, b=candidate))
    """
    if unknown := sorted(kwargs.keys() - {"x", "y"}):
        raise ConfigError(f"dotmul_operator has no argument '{unknown[0]}'")
    parents = as_layers([kwargs.get("x", a), kwargs.get("y", b)])
    term = DotMulOperator([parent.name for parent in parents], scale)
    term.parents = parents
    return term


@predefined
class DotMulOperator(Operator):
    """scale * a * b, element by element."""

    type = "dot_mul"

    def __init__(self, input_layer_names: Sequence[str], scale: float | None = None) -> None:
        super().__init__(input_layer_names)
        self.scale = scale

    def infer_size(self, first: Message, second: Message) -> int:
        if first.size != second.size:
            raise ConfigError(
                f"the operands of dotmul must have the same size, but '{first.name}' has "
                f"{first.size} and '{second.name}' has {second.size}"
            )
        return int(first.size)

    def fill_config(self, conf: Message, first: Message, second: Message) -> None:
        set_fields(conf, dotmul_scale=self.scale)
