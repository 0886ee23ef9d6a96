#include "paddle/ops/dense/Checks.h"

#include "paddle/graph/OpContext.h"
#include "paddle/ops/dense/View.h"

namespace paddle {
namespace {

/// The expected width is that of input 1, if there is one. An empty batch always passes.
struct WidthCheckOp : ViewOp {
  WidthCheckOp(int64_t wanted, std::string name) : width(wanted), source(std::move(name)) {}

  void forward(OpContext& context) const override {
    const int64_t wanted = context.inputCount() > 1 ? context.matrix(1).cols : width;
    if (const ConstMatrix x = context.matrix(0); x.rows > 0 && x.cols != wanted) {
      fail("in this batch it needs an input of size {}, but {} has size {}", wanted, source,
           x.cols);
    }
    context.aliasInput();
    context.outputTensor().type.width = wanted;
  }

  OpAttributes attributes() const override { return {"identity"}; }

  int64_t width;
  std::string source;
};

/// The limit is the width of input 1, if there is one.
struct IdCheckOp : ViewOp {
  IdCheckOp(IdLimit range, std::string name) : limit(std::move(range)), source(std::move(name)) {}

  void forward(OpContext& context) const override {
    const int64_t count = context.inputCount() > 1 ? context.matrix(1).cols : limit.count;
    for (const int32_t id : context.inputOnHost(0).ids) {
      if (id >= (limit.allowsPadding ? -1 : 0) && id < count) continue;
      fail("id {} from {} is out of range: {}, so it must be from 0 to {}", id, source,
           limit.reason, count - 1);
    }
    context.aliasInput();
  }

  OpAttributes attributes() const override { return {"identity"}; }

  IdLimit limit;
  std::string source;
};

struct PositiveCheckOp : ViewOp {
  explicit PositiveCheckOp(std::string text) : problem(std::move(text)) {}

  void forward(OpContext& context) const override {
    if (std::ranges::any_of(context.inputOnHost(0).values, [](float x) { return x <= 0; }))
      fail("{}", problem);
    context.aliasInput();
  }

  OpAttributes attributes() const override { return {"identity"}; }

  std::string problem;
};

struct RequireSameRowsOp : Op {
  void forward(OpContext& context) const override { context.newOutput(); }
  bool isDifferentiable(int /*input*/) const override { return false; }
};

}  // namespace

Value checkWidth(Value x, int64_t width, std::string source) {
  return emit(WidthCheckOp(width, std::move(source)), {x}, x.type().dense(width));
}

Value checkWidthAs(Value x, Value other, std::string source) {
  return emit(WidthCheckOp(kVariableWidth, std::move(source)), {x, other}, x.type());
}

Value checkIdRange(Value ids, IdLimit limit, std::string source) {
  return emit(IdCheckOp(std::move(limit), std::move(source)), {ids}, ids.type());
}

Value checkColumnIds(Value ids, Value scores, std::string source) {
  const IdLimit limit{.reason = "it is a position among the columns that this batch has"};
  return emit(IdCheckOp(limit, std::move(source)), {ids, scores}, ids.type());
}

void requirePositive(Value x, std::string problem) {
  emit(PositiveCheckOp(std::move(problem)), {x}, x.type());
}

void requireSameRows(const std::vector<Value>& values) {
  emit(RequireSameRowsOp{}, values, values[0].type().dense(0));
}

}  // namespace paddle
