#include "paddle/data/SimpleReader.h"

#include <fmt/ranges.h>

#include <cmath>

#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/Numbers.h"
#include "paddle/data/tables/Rows.h"
#include "paddle/utils/Error.h"

namespace paddle {
namespace {

constexpr int kVector = 0;
constexpr int kLabel = 1;

struct Problem {
  int slot;
  std::string text;
};

/// NaN if the word is no number.
double numberIn(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  return plainNumber(word, Decimal::kPoint);
}

std::optional<Problem> appendSample(std::string_view line, std::vector<Column>& columns) {
  const std::string_view first = takeFirstWord(line);
  const double label = numberIn(first);
  if (label != std::trunc(label) || std::abs(label) > std::numeric_limits<int32_t>::max())
    return Problem{kLabel, fmt::format("expected an integer label, but got '{:.40}'", first)};
  columns[kLabel].ids.push_back(static_cast<int32_t>(label));

  int64_t count = 0;
  for (; !line.empty(); ++count) {
    const std::string_view word = takeFirstWord(line);
    const auto value = static_cast<float>(numberIn(word));
    if (!std::isfinite(value)) {
      return Problem{kVector, fmt::format("'{:.40}' at position {} is no number, or is not finite "
                                          "in float32",
                                          word, count)};
    }
    columns[kVector].values.push_back(value);
  }
  const int64_t width = columns[kVector].type.width;
  if (count == width) return std::nullopt;
  return Problem{kVector,
                 fmt::format("expected {} numbers after the label, but got {}", width, count)};
}

SampleBlock load(const std::string& path, int32_t entry, const std::vector<Type>& slots,
                 const std::vector<std::string>& slotNames) {
  SampleBlock block{.columns = {{.type = slots[kVector]}, {.type = slots[kLabel]}}};
  LineReader lines(path);
  while (const std::optional<std::string_view> text = lines.next()) {
    const std::string_view line = withoutBlanks(*text);
    if (line.empty()) continue;
    const int32_t number = block.size() + 1;
    if (const auto problem = appendSample(line, block.columns)) {
      fail("{}, line {} (sample {}), slot '{}': {}", path, lines.number(), number,
           slotNames[problem->slot], problem->text);
    }
    block.entries.push_back(entry);
    block.numbers.push_back(number);
    block.weights.push_back(1);
  }
  return block;
}

}  // namespace

SimpleReader::SimpleReader(const DataConfig& config, const std::vector<std::string>& files,
                           const std::vector<std::string>& slotNames) {
  if (config.feat_dim() < 1 || config.context_len() < 0) {
    fail("SimpleData needs a feat_dim of 1 or more and a context_len of 0 or more, not {} and {}",
         config.feat_dim(), config.context_len());
  }
  if (slotNames.size() != 2) {
    fail(
        "SimpleData gives a dense vector and then a label, but the inputs that it must feed are {}",
        slotNames);
  }
  const int64_t width = config.feat_dim() * (2 * int64_t{config.context_len()} + 1);
  slots_ = {{Kind::kDense, width}, {Kind::kId, 1}};
  if (config.buffer_capacity() > 0 && config.buffer_capacity() < PoolPolicy::kUnlimited)
    policy_.poolSize = static_cast<int64_t>(config.buffer_capacity());

  for (const std::string& path : files) {
    const auto entry = static_cast<int32_t>(blocks_.size());
    blocks_.push_back(std::make_shared<SampleBlock>(load(path, entry, slots_, slotNames)));
  }
}

void SimpleReader::start(std::optional<uint64_t> /*interleaveSeed*/, const std::string& /*state*/) {
  blocksRead_ = 0;
}

std::shared_ptr<const SampleBlock> SimpleReader::read() {
  return blocksRead_ < blocks_.size() ? blocks_[blocksRead_++] : nullptr;
}

}  // namespace paddle
