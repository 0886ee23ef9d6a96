#include "paddle/ops/dense/SparseOps.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Softmax.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/View.h"

namespace paddle {
namespace {

enum EntriesInput { kPerEntry, kPattern };

constexpr TensorType kPerEntryType{TensorKind::kDense, 1};

CsrView withValues(const Tensor& pattern, const float* values) {
  CsrView rows = pattern.sparse();
  rows.values = values;
  return rows;
}

struct EntriesAsRowsOp : ViewOp {
  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    Tensor& y = context.outputTensor();
    y.rows = y.nnz = x.nnz;
    y.ids = x.ids;
    y.values = y.type.kind == TensorKind::kSparseFloat ? x.values : nullptr;
  }

  OpAttributes attributes() const override { return {"entries_as_rows"}; }
};

struct SampledMatmulOp : Op {
  enum Input { kX, kWeight, kSelection };

  void forward(OpContext& context) const override {
    const Tensor& pattern = context.input(kSelection);
    const Tensor& x = context.input(kX);
    checkSameRows(x, pattern);
    const ConstMatrix weight = context.matrix(kWeight);
    float* y = context.newOutput(0, pattern.nnz, 1, nullptr).data;
    if (x.type.isDense()) {
      context.run(kernel::Sddmm{pattern.sparse(), x.matrix(), weight, y});
    } else {
      context.run(kernel::CsrSddmm{pattern.sparse(), x.sparse(), weight, y});
    }
  }

  void backward(OpContext& context) const override {
    const CsrView dy = withValues(context.input(kSelection), context.outputGradient().data);
    if (context.needsGradient(kX))
      context.run(kernel::CsrMatmul{dy, context.matrix(kWeight), context.inputGradient(kX)});
    if (context.needsGradient(kWeight))
      context.parameterGradient(kWeight).addRows(dy, densify(context.input(kX), context));
  }

  /// A sparse row gradient is made of whole rows, so x must be dense.
  static ConstMatrix densify(const Tensor& x, OpContext& context) {
    if (x.type.isDense()) return x.matrix();
    const Matrix rows = context.scratch(x.rows, x.type.width);
    context.run(kernel::Fill{0, storeIn(rows)});
    context.run(kernel::CsrToDense{.x = x.sparse(), .y = rows});
    return rows;
  }

  OpAttributes attributes() const override { return {"sampled_matmul"}; }
};

struct SparseSoftmaxOp : Op {
  void forward(OpContext& context) const override {
    const Tensor& pattern = context.input(kPattern);
    context.run(kernel::Softmax{.x = context.matrix(kPerEntry),
                                .segments = {pattern.rows, pattern.rowOffsets},
                                .y = context.newOutput(0, pattern.nnz, 1, nullptr)});
  }
  bool isDifferentiable(int /*input*/) const override { return false; }

  OpAttributes attributes() const override { return {"sparse_softmax"}; }
};

struct SparseRowSumOp : Op {
  void forward(OpContext& context) const override {
    const Tensor& pattern = context.input(kPattern);
    context.run(kernel::CsrRowSums{withValues(pattern, context.input(kPerEntry).values),
                                   context.newOutput(0, pattern.rows, 1, pattern.sequences).data});
  }

  void backward(OpContext& context) const override {
    context.run(kernel::CsrBroadcastRows{context.input(kPattern).sparse(),
                                         context.outputGradient().data,
                                         context.inputGradient(kPerEntry)});
  }

  OpAttributes attributes() const override { return {"sparse_row_sum"}; }
};

struct EntriesAsDenseOp : ViewOp, StartsVariableWidth {
  explicit EntriesAsDenseOp(int64_t declared) : StartsVariableWidth{declared} {}

  void forward(OpContext& context) const override {
    const Tensor& pattern = context.input(kPattern);
    const std::vector<int32_t> starts =
        toHost(context.device(), pattern.rowOffsets, pattern.rows + 1);
    const int32_t width = pattern.rows > 0 ? starts[1] : 1;
    for (int64_t row = 1; row < pattern.rows; ++row) {
      if (const int32_t count = starts[row + 1] - starts[row]; count != width) {
        fail("all rows of a batch must select as many columns, but one selects {} and another {}",
             width, count);
      }
    }
    if (width == 0) fail("each row must select at least one column, but these select none");
    context.outputTensor() = {.type = pattern.type.dense(width),
                              .rows = pattern.rows,
                              .values = context.input(kPerEntry).values,
                              .sequences = pattern.sequences};
  }

  OpAttributes attributes() const override { return {"entries_as_dense"}; }
};

struct ToSparseOp : ViewOp {
  void forward(OpContext& context) const override {
    Tensor& y = context.outputTensor() = context.input(kPattern);
    y.type.kind = TensorKind::kSparseFloat;
    y.values = context.input(kPerEntry).values;
  }

  OpAttributes attributes() const override { return {"to_sparse"}; }
};

struct ToDenseOp : RowWiseOp {
  explicit ToDenseOp(bool ones) : onesOnly(ones) {}

  void forward(OpContext& context) const override {
    const Matrix y = context.newOutput();
    context.run(kernel::Fill{0, storeIn(y)});
    context.run(kernel::CsrToDense{context.input(0).sparse(), onesOnly, y});
  }

  OpAttributes attributes() const override {
    return onesOnly ? OpAttributes{} : OpAttributes{"to_dense"};
  }

  bool onesOnly;
};

}  // namespace

Value entriesAsRows(Value x, bool onesOnly) {
  return emit(EntriesAsRowsOp{}, {x},
              {onesOnly ? TensorKind::kSparseBinary : x.type().kind, x.width()});
}

Value sampledMatmul(Value x, Value weight, Value pattern) {
  return emit(SampledMatmulOp{}, {x, weight, pattern}, kPerEntryType);
}

Value sparseSoftmax(Value perEntry, Value pattern) {
  return emit(SparseSoftmaxOp{}, {perEntry, pattern}, kPerEntryType);
}

Value sparseRowSum(Value perEntry, Value pattern) {
  return emit(SparseRowSumOp{}, {perEntry, pattern}, pattern.type().dense(1));
}

Value entriesAsDense(Value perEntry, Value pattern) {
  return emit(EntriesAsDenseOp(pattern.width()), {perEntry, pattern},
              pattern.type().dense(kVariableWidth));
}

Value toSparse(Value perEntry, Value pattern) {
  return emit(ToSparseOp{}, {perEntry, pattern},
              {TensorKind::kSparseFloat, pattern.width(), pattern.type().level});
}

Value toDense(Value x, int64_t width, bool onesOnly) {
  return emit(ToDenseOp(onesOnly), {x}, x.type().dense(width));
}

}  // namespace paddle
