#include <glog/logging.h>

#include "paddle/graph/OpContext.h"
#include "paddle/layers/LayerContext.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/tensor/ColumnText.h"

namespace paddle {
namespace {

std::string sparseText(const Column& column) {
  std::string text;
  for (int64_t row = 0; row < column.rows(); ++row) {
    for (int32_t i = column.rowStarts[row]; i < column.rowStarts[row + 1]; ++i) {
      text += fmt::format("{}:{:g} ", column.ids[i], column.values.empty() ? 1 : column.values[i]);
    }
    text += '\n';
  }
  return text;
}

std::string textOf(const Column& column) {
  const Type& type = column.type;
  std::string text;
  const auto addList = [&](const char* heading, std::span<const int32_t> numbers) {
    text += fmt::format("{}:\n{}\n", heading, listText(numbers));
  };
  if (type.kind == Kind::kId) {
    addList("ids", column.ids);
  } else {
    text =
        "value:\n" + (type.isDense() ? matrixText(column.values, type.width) : sparseText(column));
  }
  if (type.level != Level::kRow) addList("sequence pos", column.sequences.starts);
  if (type.level == Level::kNested) addList("sub-sequence pos", column.sequences.subStarts);
  return text;
}

struct PrintOp : ViewOp {
  void forward(OpContext& context) const override {
    std::string text = pieces[0];
    for (int i = 1; i < std::ssize(pieces); ++i)
      text += textOf(context.inputOnHost(i - 1)) + pieces[i];
    LOG(INFO) << text;
    context.aliasInput();
  }

  OpAttributes attributes() const override { return {"same"}; }

  std::vector<std::string> pieces;  // The format, cut at the %s of each input.
};

/// Logs its inputs in each forward pass.
Value print(LayerContext& layer) {
  constexpr std::string_view kMark = "%s";
  std::string_view format = layer.config().user_arg();
  PrintOp op;
  std::vector<Value> inputs;
  for (int i = 0; i < layer.inputCount(); ++i) {
    inputs.push_back(layer.any(i));
    if (const size_t at = format.find(kMark); at != std::string_view::npos) {
      op.pieces.emplace_back(format.substr(0, at));
      format.remove_prefix(at + kMark.size());
    }
  }
  LOG_IF(WARNING, op.pieces.size() < inputs.size())
      << "layer '" << layer.config().name() << "' has " << inputs.size()
      << " inputs, but its format has a %s for only " << op.pieces.size();
  op.pieces.emplace_back(format);
  return emit(op, inputs, inputs[0].type());
}

const LayerTypes kPrintTypes = {{"print", print}};

}  // namespace
}  // namespace paddle
