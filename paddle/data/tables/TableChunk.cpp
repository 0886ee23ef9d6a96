#include "paddle/data/tables/TableChunk.h"

#include <algorithm>
#include <utility>

namespace paddle {
namespace {

int64_t itemsIn(const SampleBlock& block) {
  size_t items = 0;
  for (const HostTensor& slot : block.slots) items += slot.values.size() + slot.ids.size();
  return static_cast<int64_t>(items);
}

/// The stretch of a row reader's buffer in which a row's cells lie, in ascending order.
std::string_view textOf(std::span<const std::string_view> cells) {
  const auto first = std::ranges::find_if_not(cells, &std::string_view::empty);
  if (first == cells.end()) return {};
  const auto last =
      std::find_if_not(cells.rbegin(), cells.rend(), std::mem_fn(&std::string_view::empty));
  return {first->data(), last->data() + last->size()};
}

}  // namespace

bool CopiedRows::read(TableCursor& cursor) {
  constexpr size_t kTargetBytes = 64 << 10;
  constexpr size_t kTargetCells = 16 << 10;
  rows_.clear();
  text_.clear();
  size_t cellCount = 0;
  error_ = nullptr;
  try {
    while (text_.size() < kTargetBytes && cellCount < kTargetCells) {
      if (!cursor.next()) return false;
      const std::string_view text = textOf(cursor.cells());
      if (text_.size() + text.size() > text_.capacity())
        reserveText(2 * kTargetBytes + text.size(), cellCount);
      const char* copy = text_.data() + text_.size();
      text_.insert(text_.end(), text.begin(), text.end());
      const size_t first = std::exchange(cellCount, cellCount + cursor.cells().size());
      if (cells_.size() < cellCount) cells_.resize(cellCount);
      std::ranges::transform(
          cursor.cells(), cells_.begin() + static_cast<int64_t>(first), [&](std::string_view cell) {
            return std::string_view(copy + (cell.empty() ? 0 : cell.data() - text.data()),
                                    cell.size());
          });
      rows_.push_back(cursor);
    }
    return true;
  } catch (const Error&) {
    error_ = std::current_exception();
    return false;
  }
}

void CopiedRows::reserveText(size_t bytes, size_t cellCount) {
  std::vector<char> larger;
  larger.reserve(bytes);
  larger.assign(text_.begin(), text_.end());
  for (std::string_view& cell : std::span(cells_).first(cellCount))
    cell = {larger.data() + (cell.data() - text_.data()), cell.size()};
  text_ = std::move(larger);
}

void TableChunk::encode(const CopiedRows& rows, const Table& table, SampleEncoder& encoder,
                        bool heldOut) {
  for (const TensorType& type : encoder.types()) samples_.slots.push_back({.type = type});
  std::vector<TableRow> toTokenize;
  try {
    rows.forEach([&](const TableRow& row) {
      if (row.isHeldOut() != heldOut || !encoder.append(row, samples_.slots)) return;
      if (table.keyPosition) samples_.keys.emplace_back(row.cell(*table.keyPosition));
      samples_.numbers.push_back(static_cast<int32_t>(row.number()));
      itemsBefore_.push_back(itemsIn(samples_));
      if (encoder.hasTokenizers()) toTokenize.push_back(row);
    });
  } catch (const Error&) {
    error_ = std::current_exception();
  }
  if (toTokenize.empty()) return;
  for (const HostTensor* column : encoder.tokenize(toTokenize, samples_.slots)) {
    for (size_t i = 0; i < itemsBefore_.size(); ++i) itemsBefore_[i] += column->sequences.starts[i];
  }
}

bool TableChunk::moveTo(KeyedBlock& block, int32_t maxSamples, int64_t maxItems) {
  const int64_t lastItem = itemsBefore_[taken_] + maxItems - itemsIn(block);
  const int64_t lastSample = taken_ + maxSamples - block.size();
  const auto isFullAt = [&](int64_t end) {
    return end == lastSample || itemsBefore_[end] >= lastItem;
  };
  Range own{taken_, taken_};
  while (own.end < std::ssize(samples_.numbers) && !isFullAt(own.end)) ++own.end;

  for (size_t slot = 0; slot < block.slots.size(); ++slot)
    block.slots[slot].append(samples_.slots[slot], own);
  const auto take = [&](const auto& from, auto& to) {
    if (!from.empty()) to.insert(to.end(), from.begin() + own.begin, from.begin() + own.end);
  };
  take(samples_.keys, block.keys);
  take(samples_.numbers, block.numbers);
  block.weights.resize(block.numbers.size(), 1);
  taken_ = static_cast<int32_t>(own.end);
  if (!isFullAt(own.end) && error_) std::rethrow_exception(error_);
  return isFullAt(own.end);
}

}  // namespace paddle
