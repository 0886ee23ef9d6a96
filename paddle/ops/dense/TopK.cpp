#include "paddle/ops/dense/TopK.h"

#include <cmath>
#include <limits>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/TopK.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct TopKOp : Op {
  explicit TopKOp(int64_t k) : count(k) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    const std::vector<int32_t>& bounds = x.sequences->innermost(x.type.level);
    std::vector<float> scores = context.inputOnHost(0).values;
    std::ranges::replace_if(
        scores, [](float score) { return std::isnan(score); },
        -std::numeric_limits<float>::infinity());

    const Matrix y = context.newOutput(0, std::ssize(bounds) - 1, count, nullptr);
    std::vector<float> best(y.size(), -1);
    for (int64_t run = 0; run < y.rows; ++run) {
      const auto own = std::span(scores).subspan(bounds[run], segmentOf(bounds, run).size());
      std::ranges::copy(topKIndices(own, count), best.begin() + run * count);
    }
    context.writeFromHost(best, storeIn(y));
  }
  bool isDifferentiable(int /*input*/) const override { return false; }

  OpAttributes attributes() const override { return {"top_k"}; }

  int64_t count;
};

struct TopKErrorOp : Op {
  explicit TopKErrorOp(int k) : topK(k) {}

  void forward(OpContext& context) const override {
    context.run(
        kernel::TopKError{context.matrix(0), context.input(1).ids, topK, context.newOutput().data});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }

  int topK;
};

}  // namespace

Value topK(Value scores, int64_t count) {
  return emit(TopKOp(count), {scores}, {TensorKind::kDense, count});
}

Value topKError(Value scores, Value labels, int topK) {
  return emit(TopKErrorOp(topK), {scores, labels}, scores.type().dense(1));
}

}  // namespace paddle
