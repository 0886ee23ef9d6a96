#include "paddle/ops/dense/Rescaling.h"

#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"

namespace paddle {
namespace {

/// A view of x with one vector in each row.
template <class M>
M asVectorRows(M x, int64_t vectorsPerRow) {
  x.rows *= vectorsPerRow;
  x.stride = x.cols /= vectorsPerRow;
  return x;
}

struct NormScalesOp : RowWiseOp {
  NormScalesOp(int64_t vectors, Rescale mode) : vectorsPerRow(vectors), which(mode) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    const ConstMatrix x = asVectorRows(context.matrix(0), vectorsPerRow);
    context.run(kernel::RowSums{x, x, storeIn(asVectorRows(y, vectorsPerRow))});
    const std::vector<float> squares = toHost(context.device(), y.data, y.size());
    if (std::ranges::all_of(squares, [&](float sum) { return isSafe(sum); }))
      return context.run(kernel::Fill{1, storeIn(y)});

    const std::vector<float> values = context.inputOnHost(0).values;
    std::vector<float> scales(x.rows, 1);
    for (int64_t i = 0; i < x.rows; ++i) {
      if (!isSafe(squares[i])) scales[i] = scaleOf(std::span(values).subspan(i * x.cols, x.cols));
    }
    context.writeFromHost(scales, storeIn(y));
  }

  /// The range leaves room for the gradient, which divides by the sum.
  bool isSafe(float sumOfSquares) const {
    return sumOfSquares <= 0x1p80F && (sumOfSquares >= 0x1p-80F || which == Rescale::kLargeOnly);
  }

  /// Scales the largest element to about 2¹⁶, where an added epsilon is negligible.
  static float scaleOf(std::span<const float> vector) {
    float largest = 0;
    for (const float x : vector) largest = std::max(largest, std::abs(x));
    if (!std::isnormal(largest)) return 1;
    return std::ldexp(1.F, std::clamp(16 - std::ilogb(largest), -100, 100));
  }

  bool isDifferentiable(int /*input*/) const override { return false; }
  OpAttributes attributes() const override {
    return {"norm_scales", {{"scales_up", which == Rescale::kLargeAndSmall}}};
  }

  int64_t vectorsPerRow;
  Rescale which;
};

struct RescaleOp : RowWiseOp {
  enum Input { kX, kScales };

  void forward(OpContext& context) const override {
    const std::vector<float> scales = context.inputOnHost(kScales).values;
    if (std::ranges::count(scales, 1) == std::ssize(scales)) return context.bypass();
    multiply(context.matrix(kX), storeIn(context.newOutput()), context);
  }

  void backward(OpContext& context) const override {
    if (context.hasOutputGradient(0))
      multiply(context.outputGradient(), context.inputGradient(kX), context);
  }

  static void multiply(const ConstMatrix& x, const OutputView& y, OpContext& context) {
    const ConstMatrix scales = context.matrix(kScales);
    context.run(kernel::Multiply{asVectorRows(x, scales.cols), asVectorRows(scales, scales.cols),
                                 asVectorRows(y, scales.cols)});
  }

  bool isDifferentiable(int input) const override { return input == kX; }
  bool mayBeBypassed() const override { return true; }
  OpAttributes attributes() const override { return {"rescale"}; }
};

}  // namespace

Value normScales(Value x, int64_t vectorsPerRow, Rescale which) {
  return emit(NormScalesOp(vectorsPerRow, which), {x}, x.type().dense(vectorsPerRow));
}

Value rescale(Value x, Value scales) { return emit(RescaleOp{}, {x, scales}, x.type()); }

}  // namespace paddle
