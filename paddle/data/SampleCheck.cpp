#include "paddle/data/SampleCheck.h"

#include <cmath>
#include <optional>

#include "paddle/utils/Error.h"

namespace paddle {
namespace {

std::optional<std::string> problemIn(const Column& column, int32_t sample,
                                     std::span<const IdLimit> limits) {
  const Range entries = column.entriesOf(sample);
  const Type& type = column.type;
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
    for (const IdLimit& limit : limits) {
      if (id >= (limit.allowsPadding ? -1 : 0) && id < limit.count) continue;
      return fmt::format("{} is out of range: {}, so it must be from 0 to {}", id, limit.reason,
                         limit.count - 1);
    }
  }
  return std::nullopt;
}

}  // namespace

void SampleCheck::operator()(const SampleBlock& block) const {
  for (int32_t sample = 0; sample < block.size(); ++sample) {
    for (size_t slot = 0; slot < block.columns.size(); ++slot) {
      const auto limits = idLimits.empty() ? std::span<const IdLimit>() : idLimits[slot];
      if (const auto problem = problemIn(block.columns[slot], sample, limits)) {
        fail("{}, sample {}, slot '{}': {}", entries[block.entries[sample]], block.numbers[sample],
             slotNames[slot], *problem);
      }
    }
  }
}

}  // namespace paddle
