#include "paddle/ops/dense/Ids.h"

#include <algorithm>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/dense/View.h"

namespace paddle {
namespace {

struct EqualsIdOp : RowWiseOp {
  explicit EqualsIdOp(int64_t id) : wanted(id) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    context.run(kernel::EqualIds{x.ids, x.rows, wanted, context.newIdOutput()});
  }

  OpAttributes attributes() const override { return {"equals_id", {{"wanted", wanted}}}; }

  int64_t wanted;
};

struct MaskRowsByIdOp : RowWiseOp {
  enum Input { kIds, kX };

  explicit MaskRowsByIdOp(int32_t id) : wanted(id) {}

  void forward(OpContext& context) const override {
    mask(context.matrix(kX), storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    mask(context.outputGradient(), context.inputGradient(kX), context);
  }

  void mask(const ConstMatrix& x, const OutputView& y, OpContext& context) const {
    context.run(kernel::MaskRowsById{context.input(kIds).ids, wanted, x, y});
  }

  OpAttributes attributes() const override { return {"mask_rows_by_id", {{"wanted", wanted}}}; }

  int32_t wanted;
};

struct WeightOfIdOp : Op {
  explicit WeightOfIdOp(std::vector<float> byId) : weights(std::move(byId)) {}

  void forward(OpContext& context) const override {
    const HostTensor x = context.inputOnHost(0);
    std::vector<float> rows(x.ids.size());
    std::ranges::transform(x.ids, rows.begin(), [&](int32_t id) {
      return id >= 0 && id < std::ssize(weights) ? weights[id] : 1;
    });
    context.writeFromHost(rows, storeIn(context.newOutput()));
  }
  bool isDifferentiable(int /*input*/) const override { return false; }

  std::vector<float> weights;
};

struct WithIdsOp : PassThroughOp {
  bool isDifferentiable(int /*input*/) const override { return false; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return true; }
};

struct ToFloatOp : Op {
  void forward(OpContext& context) const override {
    context.run(kernel::CastIdsToFloat{context.input(0).ids, context.newOutput()});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }
};

}  // namespace

Value equalsId(Value ids, int64_t wanted) {
  return emit(EqualsIdOp(wanted), {ids}, {TensorKind::kId, 2, ids.type().level});
}

Value maskRowsById(Value ids, int32_t wanted, Value x) {
  return emit(MaskRowsByIdOp(wanted), {ids, x}, ids.type().dense(x.width()));
}

Value weightOfId(Value ids, std::vector<float> weights) {
  return emit(WeightOfIdOp(std::move(weights)), {ids}, ids.type().dense(1));
}

Value withIds(Value x, Value ids) { return emit(WithIdsOp{}, {x, ids}, x.type()); }

Value idsOf(Value x) {
  for (const Node& node : x.graph->nodes) {
    if (node.as<WithIdsOp>() && node.outputs[0] == x.id) return {x.graph, node.inputs[1]};
  }
  return x;
}

Value toFloat(Value x) {
  return x.type().isDense() ? x : emit(ToFloatOp{}, {x}, x.type().dense(1));
}

}  // namespace paddle
