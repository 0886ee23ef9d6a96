// Convolution as an implicit GEMM. The window of each output pixel is a row of a matrix, its patch,
// whose elements are ordered as [tap][channel]. That matrix is never built, as im2col would build
// it: the microkernel reads the images through tables of offsets.

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/Gemm.h"
#include "paddle/backend/cpu/Kernels.h"
#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/LongSums.h"

namespace paddle::cpu {
namespace {

/// The layout of a batch of input images with their zero padding, in which every window is whole.
class PaddedImages {
 public:
  PaddedImages(const ConvolutionShape& shape, int64_t images)
      : window_(shape.window), channels_(shape.channels), images_(images) {}

  bool hasPadding() const { return imageSize() != window_.inputPixels() * channels_; }
  int64_t imageSize() const { return extent(window_.z) * planeSize(); }

  /// The offset of each output pixel's window.
  std::vector<int64_t> windowOffsets() const {
    std::vector<int64_t> offsets(images_ * window_.outputPixels());
    parallelFor(std::ssize(offsets) / window_.x.output, 20 + window_.x.output, [&](Range lines) {
      const auto& [z, y, x] = window_;
      for (int64_t line = lines.begin; line < lines.end; ++line) {
        const int64_t plane = line / y.output;
        const int64_t first = plane / z.output * imageSize() +
                              offsetOf(plane % z.output * z.stride, line % y.output * y.stride, 0);
        for (int64_t i = 0; i < x.output; ++i)
          offsets[line * x.output + i] = first + i * x.stride * channels_;
      }
    });
    return offsets;
  }

  /// The offset of each element of a patch within its window, for the first `channels`.
  std::vector<int64_t> patchOffsets(int64_t channels) const {
    const auto& [z, y, x] = window_;
    std::vector<int64_t> offsets;
    for (int64_t tap = 0; tap < window_.volume(); ++tap) {
      const int64_t first = offsetOf(tap / x.size / y.size * z.dilation,
                                     tap / x.size % y.size * y.dilation, tap % x.size * x.dilation);
      for (int64_t c = 0; c < channels; ++c) offsets.push_back(first + c);
    }
    return offsets;
  }

  /// The pixels of one plane of a padded image, with a row for each line.
  Matrix interior(float* padded, int64_t plane) const {
    const auto& [z, y, x] = window_;
    return {padded + offsetOf(z.padding + plane, y.padding, x.padding), y.input,
            x.input * channels_, lineSize()};
  }

  /// Returns x itself, or a padded copy in `memory`.
  const float* pad(const ConstMatrix& x, float* memory) const {
    if (!hasPadding()) return x.data;
    parallelFor(images_, imageSize(), [&](Range images) {
      for (int64_t image = images.begin; image < images.end; ++image) {
        std::fill_n(memory + image * imageSize(), imageSize(), 0.F);
        for (int64_t plane = 0; plane < window_.z.input; ++plane) {
          const Matrix to = interior(memory + image * imageSize(), plane);
          run(kernel::Unary{.x = {x.row(image) + plane * to.size(), to.rows, to.cols},
                            .y = storeIn(to)});
        }
      }
    });
    return memory;
  }

 private:
  static int64_t extent(const WindowAxis& axis) {
    return std::max(axis.padding + axis.input, (axis.output - 1) * axis.stride + axis.span());
  }
  int64_t lineSize() const { return extent(window_.x) * channels_; }
  int64_t planeSize() const { return extent(window_.y) * lineSize(); }
  int64_t offsetOf(int64_t z, int64_t y, int64_t x) const {
    return z * planeSize() + y * lineSize() + x * channels_;
  }

  Window window_;
  int64_t channels_;
  int64_t images_;
};

/// A GEMM for each group. Groups that are narrower than a vector are merged with their neighbours,
/// into one whose weights are block-diagonal.
class GemmConvolution {
 public:
  GemmConvolution(const ConvolutionShape& shape, int64_t images, Precision precision)
      : shape_(shape),
        precision_(precision),
        images_(images),
        padded_(shape, images),
        merged_(groupsToMerge(shape)),
        groups_(shape.groups / merged_),
        channels_(shape.channels / groups_),
        filters_(shape.filters / groups_),
        windows_(padded_.windowOffsets()),
        patch_(padded_.patchOffsets(channels_)) {}

  void convolve(const kernel::Convolve& k) const {
    const Scratch weights(groups_ * packedGroupSize(/*transposed=*/true));
    packWeights(k.weights, /*transposed=*/true, weights.data());
    const Scratch memory(padded_.hasPadding() ? images_ * padded_.imageSize() : 0);
    const float* x = padded_.pad(k.x, memory.data());
    parallelFor(pixels(), cyclesPerPixel(), [&](Range own) {
      forEachBlock(own, kBlockPixels, [&](Range pixels) {
        for (int64_t group = 0; group < groups_; ++group) {
          const IndirectMatrix patches{x + group * channels_, &windows_[pixels.begin],
                                       patch_.data()};
          packedGemm({.a = {nullptr, pixels.size(), patchSize()},
                      .c = {outputsOf(k.y, group).rowRange(pixels), k.y.accumulates},
                      .packedB = weights.data() + group * packedGroupSize(true),
                      .precision = precision_},
                     &patches);
        }
        runEpilogue(k, pixels);
      });
    });
  }

  /// Computes the patches, and adds each to its window (col2im). Windows overlap, so each thread
  /// takes whole images.
  void convolveTransposed(const kernel::Convolve& k) const {
    const Scratch weights(groups_ * packedGroupSize(/*transposed=*/false));
    packWeights(k.weights, /*transposed=*/false, weights.data());
    const int64_t count = shape_.window.outputPixels();
    parallelFor(images_, cyclesPerPixel() * static_cast<double>(count), [&](Range own) {
      forEachBlock(own, divCeil(kBlockPixels, count), [&](Range images) {
        const Scratch sums(images.size() * padded_.imageSize());
        std::fill_n(sums.data(), images.size() * padded_.imageSize(), 0.F);
        forEachBlock({images.begin * count, images.end * count}, kBlockPixels, [&](Range pixels) {
          const Scratch memory(pixels.size() * patchSize());
          const Matrix patches{memory.data(), pixels.size(), patchSize()};
          for (int64_t group = 0; group < groups_; ++group) {
            packedGemm({.a = outputsOf(k.x, group).rowRange(pixels),
                        .c = storeIn(patches),
                        .packedB = weights.data() + group * packedGroupSize(false),
                        .precision = precision_});
            addPatches(patches, pixels.begin, sums.data(),
                       group * channels_ - images.begin * padded_.imageSize());
          }
        });
        crop(sums.data(), k.y.rowRange(images));
        const int64_t pixels = shape_.window.inputPixels();
        runEpilogue(k, {images.begin * pixels, images.end * pixels});
      });
    });
  }

  /// Each group's gradient is patchesᵀ · dy, with a column for each filter.
  void weightGradient(const kernel::ConvolutionWeightGradient& k) const {
    const Scratch memory(padded_.hasPadding() ? images_ * padded_.imageSize() : 0);
    const float* x = padded_.pad(k.x, memory.data());
    const int64_t size = patchSize() * shape_.filters;
    PartialSums sums(chunkCount(pixels(), 512, kLongColumn, maxChunksOfWeight(size)), size);
    sums.computeNested(pixels(), cyclesPerPixel(), [&](Range chunk, float* part) {
      for (int64_t group = 0; group < groups_; ++group) {
        const IndirectMatrix patches{x + group * channels_, patch_.data(), &windows_[chunk.begin]};
        packedGemm({.a = {nullptr, patchSize(), chunk.size()},
                    .b = outputsOf(k.dy, group).rowRange(chunk),
                    .c = storeIn({part + group * filters_, patchSize(), filters_, shape_.filters}),
                    .precision = precision_},
                   &patches);
      }
    });
    const Matrix total{sums.parts().data, patchSize(), shape_.filters};
    if (sums.parts().rows > 1) sums.writeTotal(storeIn(total));
    forEachWeight([&](int64_t stored, int64_t filter, int64_t i) {
      k.dw.write(0, stored, total.row(i)[filter]);
    });
  }

 private:
  static constexpr int64_t kBlockPixels = 96;

  static int64_t groupsToMerge(const ConvolutionShape& shape) {
    const int64_t width = std::min(shape.channels, shape.filters) / shape.groups;
    int64_t count = std::max<int64_t>(1, 8 / width);
    while (shape.groups % count != 0) --count;
    return count;
  }

  int64_t pixels() const { return std::ssize(windows_); }
  int64_t patchSize() const { return std::ssize(patch_); }
  double cyclesPerPixel() const { return static_cast<double>(patchSize() * shape_.filters) / 16; }

  /// A group's filters, with a row for each output pixel.
  template <class T>
  MatrixView<T> outputsOf(const MatrixView<T>& images, int64_t group) const {
    return {images.data + group * filters_, pixels(), filters_, shape_.filters};
  }

  /// Calls `body(index as stored, filter, index in the patch)`.
  template <class Body>
  void forEachWeight(const Body& body) const {
    const int64_t volume = shape_.window.volume();
    const int64_t channels = channels_ / merged_;
    parallelFor(shape_.filters, static_cast<double>(volume * channels), [&](Range filters) {
      for (int64_t f = filters.begin; f < filters.end; ++f) {
        const int64_t first = f % filters_ / (filters_ / merged_) * channels;
        for (int64_t tap = 0; tap < volume; ++tap) {
          for (int64_t c = 0; c < channels; ++c)
            body((f * channels + c) * volume + tap, f, tap * channels_ + first + c);
        }
      }
    });
  }

  int64_t packedGroupSize(bool transposed) const {
    return packedSize({nullptr, filters_, patchSize()}, transposed, precision_);
  }

  /// Packs each group's matrix that has a patch for each filter, or its transpose.
  void packWeights(const float* weights, bool transposed, float* packed) const {
    const Scratch memory(shape_.filters * patchSize());
    const Matrix all{memory.data(), shape_.filters, patchSize()};
    if (merged_ > 1) std::fill_n(all.data, all.size(), 0.F);
    forEachWeight(
        [&](int64_t stored, int64_t filter, int64_t i) { all.row(filter)[i] = weights[stored]; });
    for (int64_t group = 0; group < groups_; ++group) {
      packB(all.rowRange({group * filters_, (group + 1) * filters_}), transposed, precision_,
            packed + group * packedGroupSize(transposed));
    }
  }

  /// Adds each patch to the elements of `images` at `shift` plus its window's offsets.
  void addPatches(const ConstMatrix& patches, int64_t firstPixel, float* images,
                  int64_t shift) const {
    const WindowAxis& x = shape_.window.x;
    const int64_t contiguous = groups_ == 1 && x.dilation == 1 ? x.size * channels_ : channels_;
    for (int64_t row = 0; row < patches.rows; ++row) {
      for (int64_t first = 0; first < patches.cols; first += contiguous) {
        const float* from = patches.row(row) + first;
        float* to = images + (shift + windows_[firstPixel + row] + patch_[first]);
#pragma omp simd
        for (int64_t i = 0; i < contiguous; ++i) to[i] += from[i];
      }
    }
  }

  void crop(float* padded, const OutputView& y) const {
    for (int64_t image = 0; image < y.rows; ++image) {
      for (int64_t plane = 0; plane < shape_.window.z.input; ++plane) {
        const Matrix from = padded_.interior(padded + image * padded_.imageSize(), plane);
        run(kernel::Unary{
            .x = from,
            .y = {{y.row(image) + plane * from.size(), from.rows, from.cols}, y.accumulates}});
      }
    }
  }

  ConvolutionShape shape_;
  Precision precision_;
  int64_t images_;
  PaddedImages padded_;
  int64_t merged_;
  int64_t groups_;    // After merging.
  int64_t channels_;  // Of each of those groups, as are the filters.
  int64_t filters_;
  std::vector<int64_t> windows_;
  std::vector<int64_t> patch_;
};

}  // namespace

void implicit_gemm::run(const kernel::Convolve& k) {
  const GemmConvolution convolution(k.shape, k.x.rows, k.precision);
  k.isTransposed ? convolution.convolveTransposed(k) : convolution.convolve(k);
}

void implicit_gemm::run(const kernel::ConvolutionWeightGradient& k) {
  GemmConvolution(k.shape, k.x.rows, k.precision).weightGradient(k);
}

}  // namespace paddle::cpu
