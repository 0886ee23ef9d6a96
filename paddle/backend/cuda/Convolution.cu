// Convolution by im2col. The window of each output pixel becomes a row of a matrix, its patch,
// which is ordered as the weights are: [channel][tap]. One batch of GEMMs then serves all groups.
// The output pixels of all images are taken in blocks that fit the workspace.

#include "paddle/backend/cuda/Convolution.h"
#include "paddle/backend/cuda/Grid.cuh"
#include "paddle/kernels/Kernel.h"

namespace paddle::cuda {
namespace im2col {

/// The input position that a tap reads for an output position, or −1 in the padding.
__device__ inline int64_t inputOf(const WindowAxis& axis, int64_t output, int64_t tap) {
  const int64_t input = output * axis.stride - axis.padding + tap * axis.dilation;
  return input >= 0 && input < axis.input ? input : -1;
}

/// The output position for which a tap reads that input position, or −1 if there is none.
__device__ inline int64_t outputOf(const WindowAxis& axis, int64_t input, int64_t tap) {
  const int64_t start = input + axis.padding - tap * axis.dilation;
  return start >= 0 && start % axis.stride == 0 && start / axis.stride < axis.output
             ? start / axis.stride
             : -1;
}

/// Applies `inputOf` or `outputOf` to each axis of a pixel, which is counted over all images.
template <bool kToInput>
__device__ int64_t pixelAcross(const Window& window, int64_t pixel, int64_t tap) {
  int64_t result = 0;
  int64_t stride = 1;
  const WindowAxis* axes[] = {&window.x, &window.y, &window.z};
#pragma unroll
  for (const WindowAxis* axis : axes) {
    const int64_t extent = kToInput ? axis->output : axis->input;
    const int64_t position = kToInput ? inputOf(*axis, pixel % extent, tap % axis->size)
                                      : outputOf(*axis, pixel % extent, tap % axis->size);
    if (position < 0) return -1;
    result += position * stride;
    stride *= kToInput ? axis->input : axis->output;
    pixel /= extent;
    tap /= axis->size;
  }
  return result + pixel * stride;
}

void gather(const ConvolutionShape shape, const float* x, int64_t firstPixel, const Matrix patches,
            StreamContext& context) {
  const int64_t taps = shape.window.volume();
  launchForEachElement(patches.rows, patches.cols, context, [=] __device__(int64_t r, int64_t i) {
    const int64_t pixel = pixelAcross<true>(shape.window, firstPixel + r, i % taps);
    patches.row(r)[i] = pixel < 0 ? 0 : x[pixel * shape.channels + i / taps];
  });
}

/// col2im: each element of the images adds up its places in the patches.
void addToImages(const ConvolutionShape shape, const ConstMatrix patches, int64_t firstPixel,
                 float* x, StreamContext& context) {
  const Window& window = shape.window;
  const Range block{firstPixel, firstPixel + patches.rows};
  const Range inputs{block.begin / window.outputPixels() * window.inputPixels(),
                     divCeil(block.end, window.outputPixels()) * window.inputPixels()};
  const int64_t taps = window.volume();
  launchForEachElement(
      inputs.size(), shape.channels, context, [=] __device__(int64_t r, int64_t c) {
        x[(inputs.begin + r) * shape.channels + c] += sumOf({0, taps}, [&](int64_t tap) {
          const int64_t pixel = pixelAcross<false>(shape.window, inputs.begin + r, tap);
          return block.contains(pixel) ? patches.row(pixel - block.begin)[c * taps + tap] : 0;
        });
      });
}

/// The first group's part of each operand, and the distance to the next group's.
struct Groups {
  explicit Groups(const ConvolutionShape& whole)
      : shape(whole),
        filters(shape.filters / shape.groups),
        patchSize(shape.weightCount() / shape.filters) {}

  template <class T>
  MatrixView<T> weights(T* all) const {
    return {all, filters, patchSize};
  }
  template <class T>
  MatrixView<T> outputs(T* images, Range pixels) const {
    return {images + pixels.begin * shape.filters, pixels.size(), filters, shape.filters};
  }
  Matrix patches(const Matrix& all) const { return all.columnRange({0, patchSize}); }

  ConvolutionShape shape;
  int64_t filters;
  int64_t patchSize;
  int64_t weightCount = filters * patchSize;
};

}  // namespace im2col

Matrix Convolver::patchesFor(const ConvolutionShape& shape, int64_t pixels) {
  constexpr int64_t kMinFloats = 1 << 18;
  constexpr int64_t kMaxFloats = 1 << 26;
  const int64_t width = shape.channels * shape.window.volume();
  const int64_t minRows = std::clamp<int64_t>(kMinFloats / width, 1, pixels);
  int64_t rows = std::clamp(kMaxFloats / width, minRows, pixels);
  while (rows > minRows && !workspace_.tryReserve(rows * width * sizeof(float)))
    rows = std::max(rows / 2, minRows);
  return {reinterpret_cast<float*>(workspace_.reserve(rows * width * sizeof(float))), rows, width};
}

void Convolver::byIm2col(const kernel::Convolve& k) {
  const im2col::Groups groups(k.shape);
  const int64_t pixels = k.x.rows * k.shape.window.outputPixels();
  const Matrix room = patchesFor(k.shape, pixels);
  // Our own GEMM adds in the same order for every element, which cuBLAS does not promise.
  const auto multiply = [&](kernel::Gemm gemm, const GemmBatch& batch) {
    if (!k.requiresDirect) return cublas_.gemmBatch(gemm, batch);
    for (int64_t group = 0; group < batch.count; ++group) {
      launch({gemm}, context_);
      gemm.a.data += batch.aStride;
      gemm.b.data += batch.bStride;
      gemm.c.data += batch.cStride;
    }
  };
  if (k.isTransposed && !k.y.accumulates) launch({kernel::Fill{0, k.y}}, context_);
  forEachBlock({0, pixels}, room.rows, [&](Range block) {
    const Matrix patches = room.rowRange({0, block.size()});
    if (k.isTransposed) {
      multiply({.a = groups.outputs(k.x.data, block),
                .b = groups.weights(k.weights),
                .c = storeIn(groups.patches(patches)),
                .precision = k.precision},
               {k.shape.groups, groups.filters, groups.weightCount, groups.patchSize});
      im2col::addToImages(k.shape, patches, block.begin, k.y.data, context_);
    } else {
      im2col::gather(k.shape, k.x.data, block.begin, patches, context_);
      multiply({.a = groups.patches(patches),
                .b = groups.weights(k.weights),
                .transposeB = true,
                .c = {groups.outputs(k.y.data, block), k.y.accumulates},
                .precision = k.precision},
               {k.shape.groups, groups.patchSize, groups.weightCount, groups.filters});
    }
  });
}

void Convolver::byIm2col(const kernel::ConvolutionWeightGradient& k) {
  const im2col::Groups groups(k.shape);
  const int64_t pixels = k.x.rows * k.shape.window.outputPixels();
  const Matrix room = patchesFor(k.shape, pixels);
  forEachBlock({0, pixels}, room.rows, [&](Range block) {
    const Matrix patches = room.rowRange({0, block.size()});
    im2col::gather(k.shape, k.x.data, block.begin, patches, context_);
    cublas_.gemmBatch({.a = groups.outputs(k.dy.data, block),
                       .transposeA = true,
                       .b = groups.patches(patches),
                       .c = {groups.weights(k.dw.data), k.dw.accumulates || block.begin > 0},
                       .precision = k.precision},
                      {k.shape.groups, groups.filters, groups.patchSize, groups.weightCount});
  });
}

}  // namespace paddle::cuda
