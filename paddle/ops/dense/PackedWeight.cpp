#include "paddle/ops/dense/PackedWeight.h"

#include "paddle/kernels/PackedGemm.h"
#include "paddle/kernels/Products.h"

namespace paddle {
namespace {

constexpr int64_t kFewestStepsToPack = 8;
constexpr int64_t kMostlyPadding = kernel::kPanelWidth / 4;  // Columns.
constexpr int64_t kDeepestCachedPanel = 2048;                // 512 KB

}  // namespace

PackedWeight::PackedWeight(OpContext& context, const ConstMatrix& weight, bool transposed,
                           int64_t steps)
    : context_(context), weight_(weight), transposed_(transposed) {
  const bool isRepeated = steps >= kFewestStepsToPack || context.isInLoop();
  const bool suitsPanels = (transposed ? weight.rows : weight.cols) >= kMostlyPadding &&
                           (transposed ? weight.cols : weight.rows) <= kDeepestCachedPanel;
  if (context.device().isHost() && isRepeated && suitsPanels)
    panels_ = context.packedWeights().panelsOf(weight, transposed, context.device());
}

void PackedWeight::multiply(const ConstMatrix& a, const OutputView& c) const {
  if (panels_) return context_.run(kernel::PanelMatMul{a, *panels_, c});
  context_.run(kernel::MatMul{.a = a, .b = weight_, .transposeB = transposed_, .c = c});
}

}  // namespace paddle
