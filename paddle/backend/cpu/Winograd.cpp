// Convolution by Winograd's minimal filtering (Lavin and Gray, 2015). The output is cut into tiles
// of 4 × 4 pixels. Once a tile's inputs and the filters are transformed, each of the 6 × 6 or 8 × 8
// points needs one GEMM over the channels. That is 4 times fewer multiplications than a direct
// 3 × 3 convolution takes, and 6¼ times fewer than a 5 × 5 one.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Winograd.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/Convolution.h"
#include "paddle/backend/cpu/GemmMicrokernel-inl.h"
#include "paddle/backend/cpu/PartialSums.h"
#include "paddle/backend/cpu/ToomCook.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

constexpr int kSide = winograd::kTileSide;
constexpr int64_t kFloatsPerLine = 16;
/// Enough tiles to be worth reading all the filters for, and few enough to stay in cache.
constexpr int64_t kBlockTiles = 48;

/// Calls `write(i, element i of M · x)`, where `read(j)` is element j of x. Once the loops are
/// unrolled, the zeros and ones of M cost nothing.
template <const auto& kM, class Read, class Write>
HWY_INLINE void transformLine(const Read& read, const Write& write) {
  constexpr int kRows = kM.size();
  constexpr int kCols = kM[0].size();
  hn::Vec<Floats> x[kCols];
#pragma GCC unroll 8
  for (int j = 0; j < kCols; ++j) x[j] = read(j).raw;
#pragma GCC unroll 8
  for (int i = 0; i < kRows; ++i) {
    Vec sum = -0.F;  // Unlike +0, it changes nothing that it is added to.
#pragma GCC unroll 8
    for (int j = 0; j < kCols; ++j) {
      const float m = kM[i][j];
      if (m != 0) sum = m == 1 ? sum + x[j] : m == -1 ? sum - x[j] : mulAdd(x[j], m, sum);
    }
    write(i, sum);
  }
}

/// The same for M · X · Mᵀ, with `read(row, column)` and `write(row, column, value)`.
template <const auto& kM, class Read, class Write>
HWY_INLINE void transformSquare(const Read& read, const Write& write) {
  constexpr int kRows = kM.size();
  constexpr int kCols = kM[0].size();
  hn::Vec<Floats> half[kRows][kCols];
  for (int j = 0; j < kCols; ++j)
    transformLine<kM>([&](int i) { return read(i, j); }, [&](int i, Vec x) { half[i][j] = x.raw; });
  for (int i = 0; i < kRows; ++i)
    transformLine<kM>([&](int j) { return Vec(half[i][j]); },
                      [&](int j, Vec x) { write(i, j, x); });
}

/// A matrix for each point, with rows of whole vectors. The steps between rows and between matrices
/// avoid large powers of two, which would crowd a few of the cache's sets.
struct PointMatrices {
  PointMatrices(int64_t height, int64_t width)
      : rows(height),
        cols(hwy::RoundUpTo(width, kLanes)),
        stride(cols % 128 == 0 ? cols + kFloatsPerLine : cols),
        step((hwy::DivCeil(rows * stride, kFloatsPerLine) | 1) * kFloatsPerLine) {}

  Matrix at(int point) const { return {data + point * step, rows, cols, stride}; }

  int64_t rows;
  int64_t cols;
  int64_t stride;
  int64_t step;
  float* data = nullptr;
};

/// The same in scratch memory of their own.
struct ScratchPoints : PointMatrices {
  ScratchPoints(int points, int64_t height, int64_t width)
      : PointMatrices(height, width), memory(points * step) {
    data = memory.data();
  }

  Scratch memory;
};

/// Writes M · X · Mᵀ, for a vector of channels, to one row of the matrix of each point.
template <const auto& kM, class Read>
HWY_INLINE void toPoints(const Read& read, const PointMatrices& out, int64_t row, int64_t channel) {
  float* first = out.at(0).row(row);
  transformSquare<kM>(read, [&](int i, int j, Vec x) {
    AllLanes{channel}.store(first + (i * std::ssize(kM) + j) * out.step, x);
  });
}

/// The other way round: X is that row of each matrix.
template <const auto& kM, class Write>
HWY_INLINE void fromPoints(const PointMatrices& in, int64_t row, int64_t channel,
                           const Write& write) {
  const float* first = in.at(0).row(row);
  transformSquare<kM>(
      [&](int i, int j) {
        return AllLanes{channel}.load(first + (i * std::ssize(kM[0]) + j) * in.step);
      },
      write);
}

/// The images at one end of the convolution. A tile begins `margin` pixels before its output.
struct TiledImages {
  int64_t height;
  int64_t width;
  int64_t channels;
  int64_t marginY = 0;
  int64_t marginX = 0;
};

/// Numbers the tiles of all images, row by row.
struct Tiling {
  explicit Tiling(const TiledImages& output)
      : down(hwy::DivCeil(output.height, kSide)), across(hwy::DivCeil(output.width, kSide)) {}

  int64_t perImage() const { return down * across; }

  /// Calls `body(index within tiles, image, top, left)`.
  template <class Body>
  HWY_INLINE void forEach(Range tiles, const Body& body) const {
    int64_t image = tiles.begin / perImage();
    int64_t y = tiles.begin % perImage() / across;
    int64_t x = tiles.begin % across;
    for (int64_t i = 0; i < tiles.size(); ++i) {
      body(i, image, y * kSide, x * kSide);
      if (++x < across) continue;
      x = 0;
      if (++y < down) continue;
      y = 0;
      ++image;
    }
  }

  int64_t down;
  int64_t across;
};

/// Prefetches a vector from each pixel of a tile, since the hardware prefetcher cannot follow so
/// many streams. Below an image lies the next one.
HWY_INLINE void prefetchTile(const float* image, const TiledImages& images, int64_t top,
                             int64_t left, int64_t channel) {
  constexpr int kIntoL2 = 2;
  const float* corner = image + (top * images.width + left) * images.channels + channel;
  for (int i = 0; i < kSide; ++i) {
    for (int j = 0; j < kSide; ++j)
      __builtin_prefetch(corner + (i * images.width + j) * images.channels, 0, kIntoL2);
  }
}

/// Transforms the pixels of each tile into a row of `out`. Those outside the image count as 0.
template <const auto& kM>
HWY_FLATTEN void gatherTiles(ConstMatrix x, TiledImages images, Tiling tiling, Range tiles,
                             Range channels, const float* zeros, PointMatrices out) {
  constexpr int kPixels = kM[0].size();
  tiling.forEach(tiles, [&](int64_t tile, int64_t image, int64_t top, int64_t left) {
    const float* lines[kPixels];
    for (int i = 0; i < kPixels; ++i) {
      const int64_t y = top - images.marginY + i;
      const bool isInside = y >= 0 && y < images.height;
      lines[i] = isInside ? x.row(image) + y * images.width * images.channels : zeros;
    }
    forEachVec(channels, [&](auto at) {
      prefetchTile(x.row(image), images, top - images.marginY + kPixels, left, at.index);
      const auto read = [&](int i, int j) {
        const int64_t column = left - images.marginX + j;
        const bool isInside = column >= 0 && column < images.width;
        return isInside ? at.load(lines[i] + column * images.channels) : Vec(0);
      };
      toPoints<kM>(read, out, tile, at.index - channels.begin);
    });
  });
}

/// Transforms each row of `in` into the pixels of a tile, as far as they lie within the image.
template <const auto& kM>
HWY_FLATTEN void scatterTiles(PointMatrices in, TiledImages images, Tiling tiling, Range tiles,
                              OutputView y) {
  tiling.forEach(tiles, [&](int64_t tile, int64_t image, int64_t top, int64_t left) {
    float* corner = y.row(image) + (top * images.width + left) * images.channels;
    forEachVec(images.channels, [&](auto at) {
      prefetchTile(y.row(image), images, top + kSide, left, at.index);
      fromPoints<kM>(in, tile, at.index, [&](int i, int j, Vec x) {
        if (top + i >= images.height || left + j >= images.width) return;
        float* pixel = corner + (i * images.width + j) * images.channels;
        at.store(pixel, y.accumulates ? at.load(pixel) + x : x);
      });
    });
  });
}

template <int kTaps>
class Winograd {
 public:
  /// A transposed convolution is a plain one with flipped filters and the complementary padding.
  Winograd(const ConvolutionShape& shape, bool isTransposed) : isTransposed_(isTransposed) {
    const WindowAxis& y = shape.window.y;
    const WindowAxis& x = shape.window.x;
    if (isTransposed) {
      in_ = {y.output, x.output, shape.filters, kTaps - 1 - y.padding, kTaps - 1 - x.padding};
      out_ = {y.input, x.input, shape.channels};
    } else {
      in_ = {y.input, x.input, shape.channels, y.padding, x.padding};
      out_ = {y.output, x.output, shape.filters};
    }
    zeros_.resize(std::max(in_.width * in_.channels, out_.width * out_.channels));
  }

  void convolve(const kernel::Convolve& k) const {
    const ScratchPoints filters(kPoints, in_.channels, out_.channels);
    parallelFor(in_.channels, 4. * kArea * out_.channels,
                [&](Range channels) { transformFilters(k.weights, channels, filters); });
    const Tiling tiling(out_);
    parallelFor(
        k.x.rows * tiling.perImage(), cyclesPerTile(),
        [&](Range tiles) { convolveTiles(k, tiles, filters); }, /*grain=*/tiling.across);
  }

  /// dg = Gᵀ · Σ (A dy ⊙ Bᵀ d), over all tiles. The sum is cut into chunks of tiles. If those are
  /// few, or the weights many, the input channels are divided too.
  void weightGradient(const kernel::ConvolutionWeightGradient& k) const {
    const int64_t count = k.x.rows * Tiling(out_).perImage();
    const int64_t size = k.shape.weightCount();
    constexpr int64_t kMinTiles = 128;  // To pay for the transform of a chunk's sum.
    PartialSums sums(chunkCount(count, kMinTiles, kLongSum, maxChunksOfWeight(size)), size);
    sums.computeNested(count, cyclesPerTile(), [&](Range tiles, float* part) {
      constexpr int64_t kMaxChannels = 128;
      const auto parts = static_cast<int>(
          std::min(divCeil(in_.channels, kLanes),
                   std::max<int64_t>(threadsWorthUsing(cyclesPerTile() * tiles.size()),
                                     divCeil(in_.channels, kMaxChannels))));
      parallelTasks(parts, [&](int index) {
        sumTiles(k, tiles, Partition{index, parts}.of(in_.channels, kLanes), part);
      });
    });
    float* total = sums.parts().data;
    if (sums.parts().rows > 1) sums.writeTotal(storeIn({total, 1, size}));
    const int64_t filterSize = in_.channels * kArea;
    parallelFor(out_.channels, static_cast<double>(filterSize), [&](Range filters) {
      forEachBlock({0, filterSize}, kFloatsPerLine, [&](Range taps) {
        for (int64_t out = filters.begin; out < filters.end; ++out) {
          for (int64_t i = taps.begin; i < taps.end; ++i)
            k.dw.write(0, out * filterSize + i, total[i * out_.channels + out]);
        }
      });
    });
  }

 private:
  using Method = ToomCook<kSide, kTaps>;
  static constexpr int kPoints = Method::kPoints * Method::kPoints;
  static constexpr int kArea = kTaps * kTaps;
  static constexpr auto kA = Method::a();
  static constexpr auto kAt = transposed(kA);
  static constexpr auto kG = Method::g();
  static constexpr auto kGt = transposed(kG);
  static constexpr auto kBt = Method::bTransposed();

  double cyclesPerTile() const {
    return static_cast<double>(kPoints * (in_.channels + 8) * (out_.channels + 8)) / 16;
  }

  /// `filters` has a row for each input channel, and a column for each output channel.
  HWY_FLATTEN void transformFilters(const float* weights, Range channels,
                                    PointMatrices filters) const {
    const Scratch memory(kArea * out_.channels);
    const Matrix taps{memory.data(), kArea, out_.channels};
    for (int64_t in = channels.begin; in < channels.end; ++in) {
      for (int64_t out = 0; out < out_.channels; ++out) {
        const float* filter =
            weights + (isTransposed_ ? in * out_.channels + out : out * in_.channels + in) * kArea;
        for (int tap = 0; tap < kArea; ++tap)
          taps.row(tap)[out] = filter[isTransposed_ ? kArea - 1 - tap : tap];
      }
      forEachVec(out_.channels, [&](auto at) {
        toPoints<kG>([&](int i, int j) { return at.load(taps.row(i * kTaps + j)); }, filters, in,
                     at.index);
      });
    }
  }

  /// `own` consists of whole rows of tiles.
  void convolveTiles(const kernel::Convolve& k, Range own, const PointMatrices& filters) const {
    const ScratchPoints inputs(kPoints, kBlockTiles, in_.channels);
    const ScratchPoints outputs(kPoints, kBlockTiles, out_.channels);
    const Tiling tiling(out_);
    const auto firstPixelOfRow = [&](int64_t tile) {
      const int64_t row = tile / tiling.across;
      return (row / tiling.down * out_.height + row % tiling.down * kSide) * out_.width;
    };
    forEachBlock(own, kBlockTiles, [&](Range tiles) {
      gatherTiles<kBt>(k.x, in_, tiling, tiles, {0, in_.channels}, zeros_.data(), inputs);
      for (int point = 0; point < kPoints; ++point) {
        smallGemm({inputs.at(point).data, inputs.stride}, filters.at(point),
                  storeIn(outputs.at(point).rowRange({0, tiles.size()})));
      }
      scatterTiles<kAt>(outputs, out_, tiling, tiles, k.y);
      runEpilogue(k, {firstPixelOfRow(tiles.begin), firstPixelOfRow(tiles.end)});
    });
  }

  /// Writes the gradient for those input channels to `sum`, as [input channel][tap][output
  /// channel].
  void sumTiles(const kernel::ConvolutionWeightGradient& k, Range chunk, Range channels,
                float* sum) const {
    const ScratchPoints filters(kPoints, channels.size(), out_.channels);
    const ScratchPoints inputs(kPoints, kBlockTiles, channels.size());
    const ScratchPoints outputs(kPoints, kBlockTiles, out_.channels);
    const Tiling tiling(out_);
    forEachBlock(chunk, kBlockTiles, [&](Range tiles) {
      gatherTiles<kBt>(k.x, in_, tiling, tiles, channels, zeros_.data(), inputs);
      gatherTiles<kA>(k.dy, out_, tiling, tiles, {0, out_.channels}, zeros_.data(), outputs);
      for (int point = 0; point < kPoints; ++point) {
        smallGemm({inputs.at(point).data, 1, inputs.stride},
                  outputs.at(point).rowRange({0, tiles.size()}),
                  {filters.at(point), tiles.begin > chunk.begin});
      }
    });
    transformFilterGradient(filters, sum + channels.begin * kArea * out_.channels);
  }

  HWY_FLATTEN void transformFilterGradient(PointMatrices filters, float* sum) const {
    const Matrix taps{sum, filters.rows * kArea, out_.channels};
    for (int64_t in = 0; in < filters.rows; ++in) {
      forEachVec(out_.channels, [&](auto at) {
        fromPoints<kGt>(filters, in, at.index, [&](int i, int j, Vec x) {
          at.store(taps.row(in * kArea + i * kTaps + j), x);
        });
      });
    }
  }

  bool isTransposed_;
  TiledImages in_{};
  TiledImages out_{};
  std::vector<float> zeros_;  // A line of either image.
};

void winogradConvolve(const kernel::Convolve& k) {
  if (k.shape.window.x.size == 3) return Winograd<3>(k.shape, k.isTransposed).convolve(k);
  Winograd<5>(k.shape, k.isTransposed).convolve(k);
}

void winogradWeightGradient(const kernel::ConvolutionWeightGradient& k) {
  if (k.shape.window.x.size == 3) return Winograd<3>(k.shape, false).weightGradient(k);
  Winograd<5>(k.shape, false).weightGradient(k);
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {

HWY_EXPORT(winogradConvolve);
HWY_EXPORT(winogradWeightGradient);

void winograd::run(const kernel::Convolve& k) { HWY_DYNAMIC_DISPATCH(winogradConvolve)(k); }

void winograd::run(const kernel::ConvolutionWeightGradient& k) {
  HWY_DYNAMIC_DISPATCH(winogradWeightGradient)(k);
}

}  // namespace paddle::cpu
#endif
