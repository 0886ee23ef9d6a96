#include "paddle/ops/recurrent/Recurrence.h"

#include <numeric>

#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Products.h"

namespace paddle {
namespace {

void invert(const std::vector<int32_t>& permutation, std::vector<int32_t>& inverse) {
  inverse.resize(permutation.size());
  for (int32_t i = 0; i < std::ssize(permutation); ++i) inverse[permutation[i]] = i;
}

}  // namespace

const Timetable& Timetable::of(const std::vector<int32_t>& starts, bool reversed) {
  thread_local Timetable table;
  const auto length = [&](int32_t i) { return starts[i + 1] - starts[i]; };
  table.order.resize(starts.size() - 1);
  std::iota(table.order.begin(), table.order.end(), 0);
  std::ranges::sort(table.order, {}, [&](int32_t i) { return std::pair(-length(i), i); });

  table.places.clear();
  table.previous.resize(starts.back());
  table.stepStarts_.assign(1, 0);
  for (int32_t t = 0; std::ssize(table.places) < starts.back(); ++t) {
    for (const int32_t i : table.order) {
      if (length(i) <= t) break;
      const int32_t row = reversed ? starts[i + 1] - 1 - t : starts[i] + t;
      table.places.push_back(row);
      table.previous[row] = t == 0 ? -1 : row + (reversed ? 1 : -1);
    }
    table.stepStarts_.push_back(static_cast<int32_t>(table.places.size()));
  }
  invert(table.order, table.ranks);
  invert(table.places, table.turns);
  return table;
}

StoredGradient::StoredGradient(OpContext& context, int input) : context_(context) {
  if (context.wantsGradient(input)) sink_ = context.inputGradient(input);
  const ConstMatrix x = context.matrix(input);
  matrix_ = sink_ && !sink_->adds ? Matrix(*sink_) : context.scratch(x.rows, x.cols);
}

void StoredGradient::handOver() const {
  if (sink_ && sink_->adds) context_.run(kernel::Map{.x = matrix_, .y = *sink_});
}

void gatherRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows,
                const OutputView& y) {
  context.run(kernel::SparseMatMul{
      {.rows = y.rows, .entries = y.rows, .columns = context.onDevice(rows)}, x, y});
}

Matrix gatheredRows(OpContext& context, const ConstMatrix& x, const std::vector<int32_t>& rows) {
  const Matrix y = context.scratch(std::ssize(rows), x.cols);
  gatherRows(context, x, rows, storeIn(y));
  return y;
}

OpAttributes cellAttributes(std::string name, const kernel::CellFunctions& functions,
                            std::optional<bool> reversed) {
  const auto general = [](kernel::CellFunction function) {
    const std::array<Function, 4> all{fn::Identity{}, fn::Sigmoid{}, fn::Tanh{}, fn::Relu{}};
    return all[static_cast<int>(function)];
  };
  OpAttributes form{std::move(name),
                    {{"candidate", general(functions.candidate)},
                     {"gate", general(functions.gate)},
                     {"state", general(functions.state)}}};
  if (reversed) form.settings["reverse"] = *reversed;
  return form;
}

Matrix zeroedScratch(OpContext& context, int64_t rows, int64_t cols) {
  const Matrix zeros = context.scratch(rows, cols);
  context.run(kernel::Fill{0, storeIn(zeros)});
  return zeros;
}

}  // namespace paddle
