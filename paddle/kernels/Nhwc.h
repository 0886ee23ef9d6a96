#pragma once

#include "paddle/kernels/ImageShapes.h"
#include "paddle/kernels/KernelTraits.h"

// Image kernels work on NHWC (channels-last) data, while layers show NCHW to the user.

namespace paddle::kernel {

/// Reads each row of x as a matrix of `height` rows, and writes its transpose. This converts images
/// from NCHW to NHWC, and back.
struct BatchedTranspose {
  ConstMatrix x;
  int64_t height = 1;
  OutputView y;

  int64_t rows() const { return y.rows * (y.cols / height); }
  int64_t cols() const { return height; }
  PADDLE_HOST_DEVICE void operator()(int64_t line, int64_t i) const {
    const int64_t width = y.cols / height;
    const int64_t row = line / width;
    const int64_t j = line % width;
    y.write(row, j * height + i, x.row(row)[i * width + j]);
  }
};

/// Moves the channels of a convolution's weights to the end.
inline BatchedTranspose filtersToNhwc(const float* weights, const ConvolutionShape& shape,
                                      float* to) {
  const int64_t size = shape.weightCount() / shape.filters;
  return {{weights, shape.filters, size},
          shape.channels / shape.groups,
          storeIn({to, shape.filters, size})};
}

using NhwcKernels = List<BatchedTranspose>;

}  // namespace paddle::kernel
