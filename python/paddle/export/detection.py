"""Translates the ops of paddle/ops/detection."""

import numpy as np

from paddle.export.image import as_nchw
from paddle.export.segments import packed_rows
from paddle.export.tensor import Op, Tensor, translation


@translation
def constant_row(op: Op, row: list[float]) -> Tensor:
    op.onnx.keeps_batch_size = False
    array = np.array([row], np.float32)
    return op.result(op.onnx.name_of(array), array=array)


@translation
def roi_pool(
    op: Op, x: Tensor, regions: Tensor, image: list[int], bins: list[int], scale: float
) -> Tensor:
    if x.lengths:
        op.refuse("its images are the steps of a sequence")
    onnx = op.onnx
    onnx.keeps_batch_size = False
    images = as_nchw(op, x, image[0], image[1:], last=False).name
    y = onnx.MaxRoiPool(images, packed_rows(onnx, regions), pooled_shape=bins, spatial_scale=scale)
    return Tensor(onnx.Reshape(y, [-1, op.width]), op.width)
