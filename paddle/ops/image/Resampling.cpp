#include "paddle/ops/image/Resampling.h"

#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Resampling.h"
#include "paddle/ops/dense/HostCsr.h"
#include "paddle/ops/dense/View.h"
#include "paddle/ops/image/Nhwc.h"
#include "paddle/tensor/HostMemory.h"

namespace paddle {
namespace {

/// Adds the pixel (y, x) to the current row of `taps`, if it is inside the image.
void addTap(HostCsr& taps, const ImageShape& image, int64_t y, int64_t x, float weight = 1) {
  if (weight == 0 || y < 0 || y >= image.height || x < 0 || x >= image.width) return;
  taps.add(y * image.width + x, weight);
}

/// Multiplies each channel by the sparse matrix `taps`, whose row i has the input pixels of output
/// pixel i and their weights. The backward pass multiplies by the transpose.
struct ResampleOp : RowWiseOp {
  void forward(OpContext& context) const override {
    context.run(kernel::Resample{taps.onDevice(context), xChannels, yChannels, shift,
                                 context.matrix(0), storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::Resample{transposedTaps.onDevice(context), yChannels, xChannels, -shift,
                                 context.outputGradient(), context.inputGradient(0)});
  }

  OpAttributes attributes() const override {
    return {"resample",
            {{"channels", xChannels},
             {"first_channel", shift},
             {"starts", std::vector<int64_t>(taps.starts.begin(), taps.starts.end())},
             {"pixels", std::vector<int64_t>(taps.columns.begin(), taps.columns.end())},
             {"weights", taps.values}}};
  }

  HostCsr taps;
  HostCsr transposedTaps;
  int64_t xChannels = 1;
  int64_t yChannels = 1;
  int64_t shift = 0;
};

/// `addTaps(taps, y, x)` adds the taps of the output pixel (y, x). Takes NCHW and returns NHWC.
template <class AddTaps>
Value resample(Value images, const ImageShape& from, const ImageShape& to, int64_t firstChannel,
               const AddTaps& addTaps) {
  if (const int64_t pixels = std::max(from.pixels(), to.pixels()); pixels > kMaxResampledPixels) {
    fail("{}: it would have {} pixels in each channel; the limit is {}",
         images.graph->location.describe(), pixels, kMaxResampledPixels);
  }
  constexpr double kBytesPerPixel = 72;  // Up to four taps, and their transpose.
  requireMemory(kBytesPerPixel * static_cast<double>(to.pixels()));
  ResampleOp op;
  for (int64_t pixel = 0; pixel < to.pixels(); ++pixel) {
    addTaps(op.taps, pixel / to.width, pixel % to.width);
    op.taps.endRow();
  }
  op.taps.transposeInto(op.transposedTaps, from.pixels());
  op.xChannels = from.channels;
  op.yChannels = to.channels;
  op.shift = firstChannel;
  return emit(std::move(op), {toNhwc(images, from.channels)}, images.type().dense(to.size()));
}

/// The input coordinate of output pixel i of `count`, on an axis of `extent` input pixels: its
/// integer and its fractional part.
std::pair<int64_t, float> alignedCoordinate(int64_t i, int64_t count, int64_t extent) {
  const int64_t gaps = std::max<int64_t>(count - 1, 1);
  const int64_t scaled = i * (extent - 1);
  return {scaled / gaps, static_cast<float>(scaled % gaps) / static_cast<float>(gaps)};
}

/// Views each row as a sequence whose steps form a grid.
struct RowsAsGridsOp : ViewOp {
  RowsAsGridsOp(int64_t rows, int64_t columns)
      : height(static_cast<int32_t>(rows)), width(static_cast<int32_t>(columns)) {}

  void forward(OpContext& context) const override {
    const ConstMatrix x = context.matrix(0);
    SequenceOffsets& grids = context.newSequences();
    grids.grid = {height, width};
    for (int64_t row = 0; row < x.rows; ++row)
      grids.starts.push_back(grids.starts.back() + height * width);
    Tensor& y = context.outputTensor();
    y = {.type = y.type, .rows = grids.starts.back(), .values = x.data, .sequences = &grids};
  }

  OpAttributes attributes() const override { return {"rows_as_sequences"}; }

  int32_t height;
  int32_t width;
};

struct ScaleSubRegionOp : RowWiseOp {
  enum Input { kX, kBoxes };

  ScaleSubRegionOp(const ImageShape& shape, float scale) : image(shape), factor(scale) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    checkBoxes(context.inputOnHost(kBoxes).values);
    apply(context, context.matrix(kX), storeIn(y));
  }
  void backward(OpContext& context) const override {
    apply(context, context.outputGradient(), context.inputGradient(kX));
  }
  bool isDifferentiable(int input) const override { return input == kX; }

  void apply(OpContext& context, const ConstMatrix& x, const OutputView& y) const {
    context.run(kernel::ScaleBox{x, context.matrix(kBoxes), image.channels, image.height,
                                 image.width, factor, y});
  }

  void checkBoxes(const std::vector<float>& ends) const {
    constexpr std::array kAxes{"channel", "row", "column"};
    const std::array sides{image.channels, image.height, image.width};
    for (size_t i = 0; i < ends.size(); ++i) {
      const size_t axis = i / 2 % kAxes.size();
      const float end = ends[i];
      if (end >= 1 && end <= static_cast<float>(sides[axis]) && end == std::floor(end)) continue;
      fail("its indices give {} as the {} {} of a box, which must be a whole number from 1 to {}",
           end, i % 2 == 0 ? "first" : "last", kAxes[axis], sides[axis]);
    }
  }

  OpAttributes attributes() const override {
    return {
        "scale_sub_region",
        {{"image", std::vector{image.channels, image.height, image.width}}, {"factor", factor}}};
  }

  ImageShape image;
  float factor;
};

}  // namespace

Value padOrCrop(Value x, const ImageShape& image, const Corner& corner, const ImageShape& box) {
  const auto addTaps = [&](HostCsr& taps, int64_t row, int64_t column) {
    addTap(taps, image, corner.y + row, corner.x + column);
  };
  return toNchw(resample(x, image, box, corner.channel, addTaps), box.channels);
}

Value resizeBilinear(Value x, const ImageShape& image, int64_t height, int64_t width) {
  const auto addTaps = [&](HostCsr& taps, int64_t row, int64_t column) {
    const auto [top, down] = alignedCoordinate(row, height, image.height);
    const auto [left, across] = alignedCoordinate(column, width, image.width);
    addTap(taps, image, top, left, (1 - down) * (1 - across));
    addTap(taps, image, top, left + 1, (1 - down) * across);
    addTap(taps, image, top + 1, left, down * (1 - across));
    addTap(taps, image, top + 1, left + 1, down * across);
  };
  const ImageShape resized{image.channels, height, width};
  return toNchw(resample(x, image, resized, 0, addTaps), image.channels);
}

Value rot90(Value x, const ImageShape& image) {
  const auto addTaps = [&](HostCsr& taps, int64_t row, int64_t column) {
    addTap(taps, image, image.height - 1 - column, row);
  };
  const ImageShape rotated{image.channels, image.width, image.height};
  return toNchw(resample(x, image, rotated, 0, addTaps), image.channels);
}

Value unfold(Value x, int64_t channels, const Window& window) {
  const ImageShape image{channels, window.y.input, window.x.input};
  const auto addTaps = [&](HostCsr& taps, int64_t position, int64_t tap) {
    const int64_t top = position / window.x.output * window.y.stride - window.y.padding;
    const int64_t left = position % window.x.output * window.x.stride - window.x.padding;
    addTap(taps, image, top + tap / window.x.size, left + tap % window.x.size);
  };
  const Value all =
      resample(x, image, {channels, window.outputPixels(), window.volume()}, 0, addTaps);
  const TensorType patch{TensorKind::kDense, window.volume() * channels, SequenceLevel::kSequence};
  return toNchw(emit(RowsAsGridsOp(window.y.output, window.x.output), {all}, patch), channels);
}

Value scaleSubRegion(Value x, const ImageShape& image, Value boxes, float factor) {
  const Value y =
      emit(ScaleSubRegionOp(image, factor), {toNhwc(x, image.channels), boxes}, x.type());
  return toNchw(y, image.channels);
}

}  // namespace paddle
