#include "paddle/data/SampleValidator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "paddle/base/Error.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

std::optional<std::string> findProblem(const HostTensor& column, int32_t sample,
                                       std::span<const IdLimit> limits, bool allowsUnseenClass) {
  const Range entries = column.entriesOf(sample);
  const TensorType& type = column.type;
  for (int64_t i = entries.begin; i < entries.end && !column.values.empty(); ++i) {
    if (std::isfinite(column.values[i])) continue;
    return fmt::format("the value at position {} is not finite in float32 ({})", i - entries.begin,
                       column.values[i]);
  }
  for (int64_t i = entries.begin; i < entries.end && !type.isDense(); ++i) {
    const int32_t id = column.ids[i];
    if (type.isSparse() && (id < 0 || id >= type.width)) {
      return fmt::format("index {} is out of range for a sparse vector of dimension {}", id,
                         type.width);
    }
    if (id == kUnseenClass && allowsUnseenClass) continue;
    for (const IdLimit& limit : limits) {
      if (id >= (limit.allowsPadding ? -1 : 0) && id < limit.count) continue;
      return fmt::format("{} is out of range: {}, so it must be from 0 to {}", id, limit.reason,
                         limit.count - 1);
    }
  }
  return std::nullopt;
}

/// The fast path: the same checks on all of a slot's data at once, without a branch per value.
bool isValid(const HostTensor& column, std::span<const IdLimit> limits) {
  constexpr size_t kLanes = 8;  // A loop of a fixed length is vectorized at -O2 too.
  const std::vector<float>& values = column.values;
  std::array<float, kLanes> zeros{};  // Any finite number times 0 is 0, and any other NaN.
  size_t i = 0;
  for (; i + kLanes <= values.size(); i += kLanes) {
    for (size_t lane = 0; lane < kLanes; ++lane) zeros[lane] += values[i + lane] * 0;
  }
  for (; i < values.size(); ++i) zeros[0] += values[i] * 0;
  if (std::ranges::count(zeros, 0.0F) != kLanes) return false;
  if (column.ids.empty()) return true;

  int32_t least = column.ids.front();
  int32_t most = least;
  for (const int32_t id : column.ids) {
    least = std::min(least, id);
    most = std::max(most, id);
  }
  if (column.type.isSparse() && (least < 0 || most >= column.type.width)) return false;
  return std::ranges::all_of(limits, [&](const IdLimit& limit) {
    return least >= (limit.allowsPadding ? -1 : 0) && most < limit.count;
  });
}

}  // namespace

void SampleValidator::operator()(const SampleBlock& block) const {
  const auto limitsOf = [&](size_t slot) {
    return idLimits.empty() ? std::span<const IdLimit>() : idLimits[slot];
  };
  bool allValid = true;
  for (size_t slot = 0; slot < block.slots.size(); ++slot)
    allValid = allValid && isValid(block.slots[slot], limitsOf(slot));
  if (allValid) return;

  for (int32_t sample = 0; sample < block.size(); ++sample) {
    for (size_t slot = 0; slot < block.slots.size(); ++slot) {
      if (const auto problem =
              findProblem(block.slots[slot], sample, limitsOf(slot), allowsUnseenClass)) {
        fail("{}, sample {}, slot '{}': {}", entries[block.entries[sample]], block.numbers[sample],
             slotNames[slot], *problem);
      }
    }
  }
}

}  // namespace paddle
