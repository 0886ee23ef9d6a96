#include "paddle/data/SimpleReader.h"

#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "paddle/base/Error.h"
#include "paddle/data/tables/LineReader.h"
#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TextNormalization.h"

namespace paddle {
namespace {

constexpr int kVector = 0;
constexpr int kLabel = 1;

struct Problem {
  int slot;
  std::string text;
};

/// NaN if the word is no number.
double parseWord(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  return parsePlainNumber(word, Decimal::kPoint);
}

std::optional<Problem> appendSample(std::string_view line, std::vector<HostTensor>& columns) {
  const std::string_view first = takeFirstWord(line);
  const double label = parseWord(first);
  if (label != std::trunc(label) || std::abs(label) > std::numeric_limits<int32_t>::max())
    return Problem{kLabel, fmt::format("expected an integer label, but got '{:.40}'", first)};
  columns[kLabel].ids.push_back(static_cast<int32_t>(label));

  int64_t count = 0;
  for (; !line.empty(); ++count) {
    const std::string_view word = takeFirstWord(line);
    const auto value = toFloat(parseWord(word));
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

class SimpleFileParser : public FileParser {
 public:
  SimpleFileParser(const std::string& path, std::vector<TensorType> slots,
                   std::vector<std::string> slotNames)
      : path_(path),
        lines_(path),
        slots_(std::move(slots)),
        slotNames_(std::move(slotNames)),
        samplesInBlock_(1 + kTargetBytes / 4 / (slots_[kVector].width + 2)) {}

  std::shared_ptr<SampleBlock> next() override {
    auto block = std::make_shared<SampleBlock>(emptyBlock(slots_));
    while (block->size() < samplesInBlock_) {
      const std::optional<std::string_view> text = lines_.next();
      if (!text) break;
      const std::string_view line = trimBlanks(*text);
      if (line.empty()) continue;
      ++samples_;
      if (const auto problem = appendSample(line, block->slots)) {
        fail("{}, line {} (sample {}), slot '{}': {}", path_, lines_.number(), samples_,
             slotNames_[problem->slot], problem->text);
      }
      block->numbers.push_back(static_cast<int32_t>(samples_));
      block->weights.push_back(1);
    }
    return block->size() > 0 ? block : nullptr;
  }

 private:
  std::string path_;
  LineReader lines_;
  std::vector<TensorType> slots_;
  std::vector<std::string> slotNames_;
  int64_t samplesInBlock_;
  int64_t samples_ = 0;
};

std::vector<TensorType> simpleSlots(const DataConfig& config,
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
  return {{TensorKind::kDense, width}, {TensorKind::kId, 1}};
}

}  // namespace

SimpleReader::SimpleReader(const DataConfig& config, const std::vector<std::string>& files,
                           const std::vector<std::string>& slotNames)
    : slots_(simpleSlots(config, slotNames)),
      files_(
          files,
          [slots = slots_, slotNames](const std::string& path) {
            return std::make_unique<SimpleFileParser>(path, slots, slotNames);
          },
          config.pool_memory()) {
  if (config.buffer_capacity() > 0 && config.buffer_capacity() < LoaderOptions::kUnlimited)
    options_.poolSize = static_cast<int64_t>(config.buffer_capacity());
}

void SimpleReader::start(std::optional<uint64_t> /*interleaveSeed*/, const std::string& /*state*/) {
  std::vector<int32_t> entries(files_.size());
  std::iota(entries.begin(), entries.end(), 0);
  files_.start(std::move(entries));
}

}  // namespace paddle
