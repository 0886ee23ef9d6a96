#include <fmt/ranges.h>

#include "paddle/graph/OpContext.h"
#include "paddle/graph/ops/Shape.h"
#include "paddle/layers/LayerContext.h"

namespace paddle {
namespace {

std::string valuesText(const Column& column) {
  std::string text = "value:\n";
  const auto out = std::back_inserter(text);
  for (int64_t row = 0; row < column.rows(); ++row) {
    if (column.type.isDense()) {
      for (const float x :
           std::span(column.values).subspan(row * column.type.width, column.type.width))
        fmt::format_to(out, "{:g} ", x);
    } else {
      for (int32_t i = column.rowStarts[row]; i < column.rowStarts[row + 1]; ++i)
        fmt::format_to(out, "{}:{:g} ", column.ids[i],
                       column.values.empty() ? 1 : column.values[i]);
    }
    text += '\n';
  }
  return text;
}

std::string listText(std::string_view heading, const std::vector<int32_t>& numbers) {
  return fmt::format("{}:\n[{} ]\n", heading, fmt::join(numbers, " "));
}

std::string textOf(const Column& column) {
  const Type& type = column.type;
  std::string text = type.kind == Kind::kId ? listText("ids", column.ids) : valuesText(column);
  if (type.level != Level::kRow) text += listText("sequence pos", column.sequences.starts);
  if (type.level == Level::kNested)
    text += listText("sub-sequence pos", column.sequences.subStarts);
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

const LayerTypes kTypes = {{"print", print}};

}  // namespace
}  // namespace paddle
