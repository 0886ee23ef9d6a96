"""Translates the ops of paddle/ops/dense. The last axis of a tensor holds one row."""

import dataclasses
import functools

import numpy as np
from onnx import TensorProto, numpy_helper

from paddle.export.builder import Builder, Operand
from paddle.export.functions import LOWEST, apply, softmax_along
from paddle.export.image import from_nchw
from paddle.export.lowered import Function
from paddle.export.segments import count_true, gather_steps, packed_rows
from paddle.export.tensor import NO_ID, VARIABLE_WIDTH, Affine, Kind, Op, Tensor, translation


@translation
def identity(op: Op, x: Tensor, *others: Tensor) -> Tensor:
    """An op that only changes the gradient, checks a batch or logs it."""
    return dataclasses.replace(x, width=op.width) if x.width == VARIABLE_WIDTH else x


@translation
def elementwise(op: Op, x: Tensor, function: Function) -> Tensor:
    if x.nchw:
        return from_nchw(op, x.nchw._replace(name=apply(op.onnx, function, x.nchw.name)))
    return op.result(apply(op.onnx, function, x.name))


def weighted_entries(onnx: Builder, x: Tensor, rows: str) -> str:
    """Σ over the entries of a sparse x, given a row for each entry. Ids have one entry."""
    if x.entry_values:
        rows = onnx.Mul(rows, onnx.Unsqueeze(x.entry_values, [-1]))
    rows = onnx.Where(onnx.Unsqueeze(onnx.Equal(x.name, NO_ID), [-1]), 0.0, rows)
    return rows if x.kind == Kind.ID else onnx.ReduceSum(rows, [x.row_axes], keepdims=0)


def matmul(onnx: Builder, x: Tensor, weight: Operand) -> str:
    if x.kind == Kind.DENSE:
        return onnx.MatMul(x.name, weight)
    return weighted_entries(onnx, x, onnx.Gather(weight, x.name))


@translation
def fused_linear(
    op: Op,
    *inputs: Tensor,
    has_weight: list[int],
    transposed: list[int],
    scales: list[float],
    activation: Function,
) -> Tensor:
    onnx, x, remaining = op.onnx, inputs[0], iter(inputs)
    layouts = {each.nchw and (each.nchw.shape, each.nchw.channels_last) for each in inputs}
    nchw = x.nchw if len(layouts) == 1 else None
    summands = []
    for is_weighted, is_transposed, scale in zip(has_weight, transposed, scales, strict=True):
        operand = next(remaining)
        summand = operand.nchw.name if nchw and operand.nchw else operand.name
        if is_transposed:
            summand = matmul(onnx, operand, op.array_of(next(remaining), op.width, operand.width).T)
        elif is_weighted:
            summand = matmul(onnx, operand, next(remaining).name)
        summands.append(summand if scale == 1 else onnx.Mul(summand, scale))
    if bias := next(remaining, None):
        summands.append(bias.name if bias.array is None else onnx.name_of(bias.array.ravel()))
    y = apply(onnx, activation, functools.reduce(onnx.Add, summands))
    if nchw:
        return from_nchw(op, nchw._replace(name=y))

    is_affine = has_weight == [1] and transposed == [0] and activation.name == "identity"
    if is_affine and x.kind == Kind.DENSE and all(w.array is not None for w in inputs[1:]):
        weight = op.array_of(inputs[1], x.width, op.width)
        return op.result(y, affine=Affine(x.name, weight, op.bias(bias, op.width)))
    return op.result(y)


@translation
def multiply(op: Op, a: Tensor, b: Tensor) -> Tensor:
    return op.result(op.onnx.Mul(a.name, b.name))


@translation
def pow_rows(op: Op, exponents: Tensor, x: Tensor) -> Tensor:
    return op.result(op.onnx.Pow(x.name, exponents.name))


def full(onnx: Builder, like: Tensor, axes: int, row: list[int], number: np.generic) -> str:
    """A tensor filled with `number`. Its shape is the first `axes` axes of `like`, then `row`."""
    shape = onnx.Concat(onnx.Shape(like.name, end=axes), np.array(row, np.int64), axis=0)
    return onnx.ConstantOfShape(shape, value=numpy_helper.from_array(np.array([number])))


@translation
def full_like(op: Op, like: Tensor, number: float) -> Tensor:
    return op.result(full(op.onnx, like, like.row_axes, [op.width], np.float32(number)))


@translation
def full_per_sample(op: Op, like: Tensor, number: int) -> Tensor:
    if op.result_type.kind == Kind.ID:
        return Tensor(full(op.onnx, like, 1, [], np.int64(number)), op.width, Kind.ID)
    return Tensor(full(op.onnx, like, 1, [op.width], np.float32(number)), op.width)


@translation
def to_dense(op: Op, x: Tensor) -> Tensor:
    one_hot = op.onnx.OneHot(x.name, op.width, np.array([0, 1], np.float32))
    return op.result(weighted_entries(op.onnx, x, one_hot))


@translation
def entries_as_rows(op: Op, x: Tensor) -> Tensor:
    """A row's entries become the steps of a sequence."""
    if x.lengths:
        op.refuse("its sparse input is a sequence")
    onnx, kind = op.onnx, Kind(op.result_type.kind)
    lengths = onnx.Expand(onnx.dim(x.name, 1), onnx.dim(x.name, 0))
    values = onnx.Unsqueeze(x.entry_values, [2]) if kind == Kind.SPARSE_FLOAT else ""
    return Tensor(onnx.Unsqueeze(x.name, [2]), x.width, kind, lengths, values)


@translation
def sparse_row_sum(op: Op, per_entry: Tensor, pattern: Tensor) -> Tensor:
    ones = Tensor(pattern.name, pattern.width, Kind.SPARSE_BINARY)
    return op.result(weighted_entries(op.onnx, ones, per_entry.name), pattern)


@translation
def sampled_matmul(op: Op, x: Tensor, weight: Tensor, pattern: Tensor) -> Tensor:
    """As from `entries_as_rows`, the pattern's entries become the steps of a sequence."""
    if pattern.lengths:
        op.refuse("its selection is a sequence")
    onnx = op.onnx
    rows = onnx.Gather(weight.name, pattern.name)
    if x.kind == Kind.DENSE:
        y = onnx.MatMul(rows, onnx.Unsqueeze(x.name, [2]))
    else:
        columns = gather_steps(onnx, onnx.Transpose(rows, perm=[0, 2, 1]), x.name)
        y = onnx.Unsqueeze(weighted_entries(onnx, x, columns), [2])
    return Tensor(y, 1, lengths=onnx.Expand(onnx.dim(pattern.name, 1), onnx.dim(pattern.name, 0)))


@translation
def sparse_softmax(op: Op, per_entry: Tensor, pattern: Tensor) -> Tensor:
    onnx = op.onnx
    is_padding = onnx.Unsqueeze(onnx.Equal(pattern.name, NO_ID), [2])
    y = softmax_along(onnx, onnx.Where(is_padding, LOWEST, per_entry.name), 1)
    return op.result(y, per_entry)


@translation
def entries_as_dense(op: Op, per_entry: Tensor, pattern: Tensor) -> Tensor:
    onnx = op.onnx
    counts = count_true(onnx, onnx.GreaterOrEqual(pattern.name, 0), 1)
    most = onnx.ReduceMax(counts)
    width = op.checked(most, onnx.Less(counts, most), "all rows must select as many columns")
    return Tensor(onnx.Slice(onnx.Squeeze(per_entry.name, [2]), [0], width, [1]), VARIABLE_WIDTH)


@translation
def to_sparse(op: Op, per_entry: Tensor, pattern: Tensor) -> Tensor:
    onnx = op.onnx
    values = onnx.Where(onnx.Equal(pattern.name, NO_ID), 0.0, onnx.Squeeze(per_entry.name, [2]))
    return Tensor(pattern.name, op.width, Kind.SPARSE_FLOAT, entry_values=values)


@translation
def softmax(op: Op, x: Tensor) -> Tensor:
    return op.result(softmax_along(op.onnx, x.name, x.row_axes))


@translation
def concat(op: Op, *parts: Tensor) -> Tensor:
    return op.result(op.onnx.Concat(*(part.name for part in parts), axis=-1))


@translation
def slice_columns(op: Op, x: Tensor, begin: int, end: int) -> Tensor:
    return op.result(op.onnx.slice_columns(x.name, begin, end))


@translation
def row_sum(op: Op, x: Tensor) -> Tensor:
    return op.result(op.onnx.ReduceSum(x.name, [x.row_axes]))


@translation
def norm_scales(op: Op, x: Tensor, scales_up: bool) -> Tensor:
    """ONNX has no frexp, so unlike the trainer's, these factors are not powers of two."""
    onnx = op.onnx
    vectors = onnx.reshape_last(x.name, 1, [op.width, x.width // op.width])
    largest = onnx.ReduceMax(onnx.Abs(vectors), axes=[-1], keepdims=0)
    is_extreme = onnx.Greater(largest, 2.0**32)
    if scales_up:
        is_extreme = onnx.Or(is_extreme, onnx.Less(largest, 2.0**-32))
    scales = onnx.Clip(onnx.Div(2.0**16, largest), 2.0**-100, 2.0**100)
    return op.result(onnx.Where(is_extreme, scales, 1.0))


@translation
def rescale(op: Op, x: Tensor, scales: Tensor) -> Tensor:
    onnx = op.onnx
    vectors = onnx.reshape_last(x.name, 1, [scales.width, x.width // scales.width])
    scaled = onnx.Mul(vectors, onnx.Unsqueeze(scales.name, [-1]))
    return op.result(onnx.reshape_last(scaled, 2, [x.width]))


@translation
def outer_product(op: Op, a: Tensor, b: Tensor) -> Tensor:
    blocks = op.onnx.Mul(op.onnx.Unsqueeze(a.name, [-1]), op.onnx.Unsqueeze(b.name, [-2]))
    return op.result(op.onnx.reshape_last(blocks, 2, [op.width]))


@translation
def batched_mat_vec(op: Op, vector: Tensor, blocks: Tensor) -> Tensor:
    onnx = op.onnx
    matrices = onnx.reshape_last(blocks.name, 1, [op.width, vector.width])
    return op.result(onnx.Squeeze(onnx.MatMul(matrices, onnx.Unsqueeze(vector.name, [-1])), [-1]))


@translation
def batched_vec_mat(op: Op, weights: Tensor, blocks: Tensor) -> Tensor:
    onnx = op.onnx
    matrices = onnx.reshape_last(blocks.name, 1, [weights.width, op.width])
    return op.result(onnx.Squeeze(onnx.MatMul(onnx.Unsqueeze(weights.name, [-2]), matrices), [-2]))


@translation
def circular_convolution(op: Op, x: Tensor, taps: Tensor) -> Tensor:
    onnx = op.onnx
    indices = np.add.outer(np.arange(x.width), np.arange(taps.width) - taps.width // 2) % x.width
    windows = onnx.Gather(x.name, indices, axis=-1)
    return op.result(onnx.Squeeze(onnx.MatMul(windows, onnx.Unsqueeze(taps.name, [-1])), [-1]))


@translation
def argmax(op: Op, x: Tensor) -> Tensor:
    return op.result(op.onnx.ArgMax(x.name, axis=x.row_axes, keepdims=0))


@translation
def equals_id(op: Op, ids: Tensor, wanted: int) -> Tensor:
    return op.result(op.onnx.Cast(op.onnx.Equal(ids.name, wanted), to=TensorProto.INT64))


@translation
def mask_rows_by_id(op: Op, ids: Tensor, x: Tensor, wanted: int) -> Tensor:
    is_chosen = op.onnx.Unsqueeze(op.onnx.Equal(ids.name, wanted), [-1])
    return op.result(op.onnx.Where(is_chosen, x.name, 0.0))


@translation
def broadcast_rows(op: Op, x: Tensor, like: Tensor) -> Tensor:
    """ONNX broadcasts implicitly, so x stays as it is."""
    return op.result(x.name)


@translation
def reshape(op: Op, x: Tensor) -> Tensor:
    onnx, rows = op.onnx, packed_rows(op.onnx, x)
    if not x.is_constant:
        onnx.keeps_batch_size = False
    return Tensor(
        onnx.Reshape(rows, [-1, op.width]),
        op.width,
        is_constant=x.is_constant,
        array=None if x.array is None else x.array.reshape(-1, op.width),
    )


@translation
def reshape_as(op: Op, x: Tensor, like: Tensor) -> Tensor:
    if like.lengths:
        op.refuse("its images are the steps of a sequence")
    return op.result(op.onnx.Reshape(x.name, [-1, op.width]))


@translation
def transpose(op: Op, x: Tensor) -> Tensor:
    if x.array is None:
        op.refuse("the width of its result depends on the batch")
    return Tensor(op.onnx.name_of(x.array.T), len(x.array), is_constant=True, array=x.array.T)


@translation
def layer_norm(
    op: Op, x: Tensor, gain: Tensor, bias: Tensor | None = None, *, epsilon: float
) -> Tensor:
    weights = op.array_of(gain, x.width), op.bias(bias, x.width)
    return op.result(op.onnx.LayerNormalization(x.name, *weights, epsilon=epsilon))


@translation
def rms_norm(op: Op, x: Tensor, gain: Tensor, epsilon: float) -> Tensor:
    onnx = op.onnx
    rms = onnx.Sqrt(onnx.Add(onnx.ReduceMean(onnx.Pow(x.name, 2.0), axes=[-1]), epsilon))
    return op.result(onnx.Mul(onnx.Div(x.name, rms), op.array_of(gain, x.width)))
