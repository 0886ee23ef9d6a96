#include "paddle/cli/Predictions.h"

#include <fmt/ranges.h>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

void appendRow(const HostTensor& column, int64_t row, std::string& text) {
  const auto out = std::back_inserter(text);
  const TensorType& type = column.type;
  if (type.isDense()) {
    fmt::format_to(out, "{:g}",
                   fmt::join(std::span(column.values).subspan(row * type.width, type.width), " "));
  } else if (type.kind == TensorKind::kId) {
    fmt::format_to(out, "{}", column.ids[row]);
  } else {
    for (int32_t i = column.rowOffsets[row]; i < column.rowOffsets[row + 1]; ++i) {
      fmt::format_to(out, "{}{}", i > column.rowOffsets[row] ? " " : "", column.ids[i]);
      if (type.kind == TensorKind::kSparseFloat) fmt::format_to(out, ":{:g}", column.values[i]);
    }
  }
}

}  // namespace

std::string predictionLines(const std::vector<HostTensor>& outputs) {
  const int64_t rows = outputs.front().rows();
  for (const HostTensor& output : outputs) {
    if (output.rows() == rows) continue;
    fail(
        "--predict_output_dir writes the outputs side by side, but one has {} rows in this batch "
        "and another {}",
        rows, output.rows());
  }
  std::string text;
  for (int64_t row = 0; row < rows; ++row) {
    for (const HostTensor& output : outputs) {
      appendRow(output, row, text);
      text += ';';
    }
    text += '\n';
  }
  return text;
}

}  // namespace paddle
