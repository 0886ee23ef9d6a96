#include "paddle/ops/dense/Ids.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/ops/dense/PassThrough.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

struct LargestColumnOp : RowWiseOp {
  void forward(OpContext& context) const override {
    context.run(kernel::Argmax{context.matrix(0), context.newIdOutput()});
  }

  OpAttributes attributes() const override { return {"largest_column"}; }
};

struct SampleColumnOp : Op {
  explicit SampleColumnOp(RandomKey ownKey) : key(ownKey) {}

  void forward(OpContext& context) const override {
    context.run(kernel::Multinomial{context.rowKeys(context.input(0), key), context.matrix(0),
                                    context.newIdOutput()});
  }

  RandomKey key;
};

struct MatchIdOp : RowWiseOp {
  explicit MatchIdOp(int64_t id) : wanted(id) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    context.run(kernel::MatchId{x.ids, x.rows, wanted, context.newIdOutput()});
  }

  OpAttributes attributes() const override { return {"match_id", {{"wanted", wanted}}}; }

  int64_t wanted;
};

struct RowsWithIdOp : RowWiseOp {
  enum Input { kIds, kX };

  explicit RowsWithIdOp(int32_t id) : wanted(id) {}

  void forward(OpContext& context) const override {
    mask(context.matrix(kX), storeIn(context.newOutput()), context);
  }
  void backward(OpContext& context) const override {
    mask(context.outputGradient(), context.inputGradient(kX), context);
  }

  void mask(const ConstMatrix& x, const OutputView& y, OpContext& context) const {
    context.run(kernel::RowsWithId{context.input(kIds).ids, wanted, x, y});
  }

  OpAttributes attributes() const override { return {"rows_with_id", {{"wanted", wanted}}}; }

  int32_t wanted;
};

Type columnIdsOf(Value x) { return {Kind::kId, declaredWidth(x), x.type().level}; }

struct WithIdsOp : PassThroughOp {
  bool passesGradientTo(int /*input*/) const override { return false; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return true; }
};

}  // namespace

Value argmax(Value x) { return emit(LargestColumnOp{}, {x}, columnIdsOf(x)); }

Value multinomial(Value x) {
  return emit(SampleColumnOp(RandomKey()[x.graph->location.name]), {x}, columnIdsOf(x));
}

Value matchId(Value ids, int64_t wanted) {
  return emit(MatchIdOp(wanted), {ids}, {Kind::kId, 2, ids.type().level});
}

Value rowsWithId(Value ids, int32_t wanted, Value x) {
  return emit(RowsWithIdOp(wanted), {ids, x}, ids.type().dense(x.width()));
}

Value withIds(Value x, Value ids) { return emit(WithIdsOp{}, {x, ids}, x.type()); }

Value idsOf(Value x) {
  for (const Node& node : x.graph->nodes) {
    if (node.as<WithIdsOp>() && node.outputs[0] == x.id) return {x.graph, node.inputs[1]};
  }
  return x;
}

}  // namespace paddle
