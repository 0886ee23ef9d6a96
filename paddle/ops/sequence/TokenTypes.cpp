#include "paddle/ops/sequence/TokenTypes.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"

namespace paddle {
namespace {

struct TokenTypesOp : Op {
  explicit TokenTypesOp(std::optional<int64_t> id) : separator(id) {}

  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    std::vector<int32_t> types(x.rows, 0);
    if (separator) {
      const std::vector<int32_t> ids = idsOnHost(context.device(), x);
      const std::vector<int32_t>& starts = x.sequences->innermost(x.type.level);
      for (size_t i = 0; i + 1 < starts.size(); ++i) {
        for (int32_t row = starts[i] + 1; row < starts[i + 1]; ++row)
          types[row] = types[row - 1] == 1 || ids[row - 1] == *separator ? 1 : 0;
      }
    }
    context.run(kernel::GatherIds{
        .ids = context.onDevice(types), .count = x.rows, .y = context.newIdOutput()});
  }

  bool isDifferentiable(int /*input*/) const override { return false; }

  OpAttributes attributes() const override {
    if (!separator) return {"token_types", {}};
    return {"token_types", {{"separator", *separator}}};
  }

  std::optional<int64_t> separator;
};

}  // namespace

Value tokenTypes(Value ids, std::optional<int64_t> separator, int64_t count) {
  return emit(TokenTypesOp(separator), {ids}, {TensorKind::kId, count, ids.type().level});
}

}  // namespace paddle
