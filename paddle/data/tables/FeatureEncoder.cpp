#include "paddle/data/tables/FeatureEncoder.h"

#include <glog/logging.h>
#define XXH_INLINE_ALL  // A call would take as long as the hash of a word.
#include <xxhash.h>

#include <charconv>
#include <cmath>

#include "paddle/data/tables/TextNormalization.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

inline uint64_t hashOfText(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

TensorType slotTypeOf(TableInput::Kind kind, int64_t size) {
  switch (kind) {
    case TableInput::CLASS:
    case TableInput::CATEGORY: return {TensorKind::kId, size};
    case TableInput::CATEGORIES:
    case TableInput::WORD_BAG: return {TensorKind::kSparseBinary, size};
    case TableInput::TOKENS:
    case TableInput::WORD_SEQUENCE: return {TensorKind::kId, size, SequenceLevel::kSequence};
    case TableInput::SPARSE: return {TensorKind::kSparseFloat, size};
    case TableInput::NUMBERS: break;
  }
  return {TensorKind::kDense, size};
}

}  // namespace

void SkipCounter::add(const TableRow& row, std::string_view cell) {
  const std::scoped_lock lock(mutex_);
  if (count_++ > 0 && row.place() >= firstPlace_) return;
  firstPlace_ = row.place();
  first_ = cell.empty() ? row.location() : fmt::format("'{:.40}' in {}", cell, row.location());
}

void SkipCounter::log(std::string_view what) const {
  LOG_IF(WARNING, count_ > 0) << what << ": " << count_ << (count_ > 1 ? ", the first " : ", ")
                              << (first_.starts_with('\'') ? "" : "in ") << first_;
}

FeatureEncoder::UnseenPolicy FeatureEncoder::unseenPolicy(const InputSchema& schema,
                                                          const DataConfig& data) {
  if (!data.for_test()) return UnseenPolicy::kFail;
  const bool isLabel = schema.is_target() && schema.declared().kind() == TableInput::CLASS;
  if (!isLabel || data.has_prediction()) return UnseenPolicy::kIgnored;
  return schema.scores_unseen() ? UnseenPolicy::kScoredAsError : UnseenPolicy::kSkipsRow;
}

FeatureEncoder::FeatureEncoder(const InputSchema& schema, const DataConfig& data,
                               bool version1Rules)
    : layer_(schema.declared().layer()),
      kind_(schema.declared().kind()),
      type_(slotTypeOf(kind_, schema.size())),
      firstIndex_(schema.declared().first_index()),
      maxWords_(schema.declared().ngrams()),
      charLengths_{schema.declared().min_chars(), schema.declared().max_chars() + int64_t{1}},
      isScaled_(schema.declared().standardize()),
      classes_({schema.classes().begin(), schema.classes().end()}),
      unseen_(unseenPolicy(schema, data)),
      hashesMissing_(version1Rules) {
  const TableInput& declared = schema.declared();
  constexpr int kMaxNgram = 16;
  if (declared.ngrams() < 1 || std::max(declared.ngrams(), declared.max_chars()) > kMaxNgram)
    fail("data layer '{}': the length of an n-gram must be from 1 to {}", layer_, kMaxNgram);
  for (int i = 0; kind_ == TableInput::NUMBERS && i < schema.positions_size(); ++i) {
    Scaling& scaling = scalings_.emplace_back();
    if (declared.standardize()) {
      scaling.shift = schema.means(i);
      if (schema.deviations(i) > 0) scaling.scale = 1 / schema.deviations(i);
    }
    if (declared.has_missing()) scaling.missing = declared.missing();
    if (declared.missing_is_mean()) scaling.missing = schema.means(i);
  }
}

void FeatureEncoder::append(const TableRow& row, size_t input, HostTensor& column) {
  const auto eachCell = [&](const auto& visit) { row.forEachCell(input, visit); };
  switch (kind_) {
    case TableInput::NUMBERS: appendNumbers(row, input, column); break;
    case TableInput::CLASS:
      eachCell(
          [&](size_t, std::string_view cell) { column.ids.push_back(encodeClass(row, cell)); });
      break;
    case TableInput::CATEGORY:
    case TableInput::CATEGORIES: appendCategories(row, input, column); break;
    case TableInput::WORD_BAG:
    case TableInput::WORD_SEQUENCE:
      eachCell([&](size_t, std::string_view cell) { appendWords(cell, column); });
      break;
    case TableInput::SPARSE:
      eachCell([&](size_t, std::string_view cell) { appendPairs(row, cell, column); });
      break;
    case TableInput::TOKENS:  // A Tokenizer fills the column later.
      return eachCell([](size_t, std::string_view cell) { requireUtf8(cell); });
  }
  const auto end = static_cast<int32_t>(column.ids.size());
  if (type_.isSparse()) column.rowOffsets.push_back(end);
  if (type_.level == SequenceLevel::kSequence) column.sequences.starts.push_back(end);
}

bool FeatureEncoder::skips(const TableRow& row, size_t input) {
  if (unseen_ != UnseenPolicy::kSkipsRow) return false;
  bool isUnseen = false;
  row.forEachCell(input, [&](size_t, std::string_view cell) {
    isUnseen = !classes_.find(cell);
    if (isUnseen) skipped_.add(row, cell);
  });
  return isUnseen;
}

void FeatureEncoder::logSkipped() const {
  const char* consequence = unseen_ == UnseenPolicy::kScoredAsError ? "count as errors"
                            : unseen_ == UnseenPolicy::kSkipsRow
                                ? "cannot be scored, so their rows are skipped"
                                : "count for nothing";
  skipped_.log(fmt::format("{} of '{}' that training did not have {}",
                           kind_ == TableInput::CLASS ? "Classes" : "Indices", layer_,
                           consequence));
}

int32_t FeatureEncoder::encodeClass(const TableRow& row, std::string_view cell) {
  if (const auto id = classes_.find(cell)) return *id;
  if (isMissingLabel(cell)) return -1;
  if (unseen_ == UnseenPolicy::kFail) {
    fail(
        "'{:.40}' is none of the classes {}, which come from names=, or else from the data that "
        "the model was first trained on",
        cell, formatClasses(classes_.names()));
  }
  skipped_.add(row, cell);
  return unseen_ == UnseenPolicy::kScoredAsError ? kUnseenClass : -1;
}

void FeatureEncoder::appendNumbers(const TableRow& row, size_t input, HostTensor& column) const {
  column.values.resize(column.values.size() + scalings_.size());
  float* values = &*(column.values.end() - std::ssize(scalings_));
  const Decimal decimal = row.decimal();
  const Scaling* scalings = scalings_.data();
  const bool isScaled = isScaled_;
  row.forEachCell(input, [=](size_t index, std::string_view cell) {
    const int small = parseSmallInteger(cell);
    if (small >= 0 && !isScaled) {
      values[index] = static_cast<float>(small);
      return;
    }
    const Scaling& scaling = scalings[index];
    double number = small >= 0 ? small : parseDecimalNumber(cell, decimal);
    if (!std::isfinite(static_cast<float>(number))) {
      const std::optional<double> formatted = parseNumberOrMissing(cell, decimal);
      if (!formatted && !scaling.missing)
        fail("the value is missing ('{}'); missing=0 or missing=\"mean\" would fill it in", cell);
      number = formatted ? *formatted : *scaling.missing;
    }
    values[index] = toFloat((number - scaling.shift) * scaling.scale);
  });
}

inline int32_t FeatureEncoder::bucketOf(uint64_t hash) const {
  const auto buckets = static_cast<uint64_t>(type_.width);
  return static_cast<int32_t>((buckets & (buckets - 1)) == 0 ? hash & (buckets - 1)
                                                             : hash % buckets);
}

inline int32_t FeatureEncoder::encodeCategory(std::string_view cell, size_t index,
                                              std::string& buffer) const {
  if (!hashesMissing_ && isMissingLabel(cell)) return -1;
  // pandas writes 12 as 12.0 in an integer column that has a missing value.
  const bool isWhole =
      cell.ends_with(".0") && cell.find_first_not_of("-0123456789") == cell.size() - 2;
  const std::string_view category =
      normalizeText(isWhole ? cell.substr(0, cell.size() - 2) : cell, buffer);
  return category.empty() ? -1 : bucketOf(hashOfText(category, index));
}

[[gnu::flatten]] void FeatureEncoder::appendCategories(const TableRow& row, size_t input,
                                                       HostTensor& column) const {
  std::string buffer;
  row.forEachCell(input, [&](size_t index, std::string_view cell) {
    const int32_t id = encodeCategory(cell, index, buffer);
    if (id >= 0 || kind_ == TableInput::CATEGORY) column.ids.push_back(id);
  });
}

// A word n-gram is hashed as its last word, seeded with the hash of the words before it.
[[gnu::flatten]] void FeatureEncoder::appendWords(std::string_view cell, HostTensor& column) const {
  thread_local std::string buffer;
  thread_local std::vector<std::string_view> threadsWords;
  std::vector<std::string_view>& words = threadsWords;
  tokenizeWords(normalizeText(cell, buffer), words);
  if (maxWords_ == 1 && charLengths_.begin == 0) {
    column.ids.resize(column.ids.size() + words.size());
    std::ranges::transform(words, column.ids.end() - std::ssize(words),
                           [&](std::string_view word) { return bucketOf(hashOfText(word, 0)); });
    return;
  }
  for (size_t first = 0; first < words.size(); ++first) {
    uint64_t hash = 0;
    for (size_t i = first; i < std::min(first + maxWords_, words.size()); ++i) {
      hash = hashOfText(words[i], hash);
      column.ids.push_back(bucketOf(hash));
    }
    if (charLengths_.begin > 0) appendCharacterNgrams(words[first], column);
  }
}

[[gnu::noinline]] void FeatureEncoder::appendCharacterNgrams(std::string_view word,
                                                             HostTensor& column) const {
  constexpr uint64_t kSeed = 1;  // So that they differ from the words with the same letters.
  const std::string marked = fmt::format("<{}>", word);
  const auto endOfCharacter = [&](size_t at) {
    while (++at < marked.size() && (marked[at] & 0xC0) == 0x80) continue;
    return at;
  };
  for (size_t begin = 0; begin < marked.size(); begin = endOfCharacter(begin)) {
    size_t end = begin;
    for (int64_t length = 1; length < charLengths_.end && end < marked.size(); ++length) {
      end = endOfCharacter(end);
      if (length < charLengths_.begin) continue;
      column.ids.push_back(bucketOf(hashOfText({&marked[begin], end - begin}, kSeed)));
    }
  }
}

void FeatureEncoder::appendPairs(const TableRow& row, std::string_view cell, HostTensor& column) {
  while (!cell.empty()) {
    const std::string_view pair = takeFirstWord(cell);
    int64_t index = 0;
    const auto [colon, problem] = std::from_chars(pair.begin(), pair.end(), index);
    const bool hasIndex = problem == std::errc() && colon != pair.end() && *colon == ':';
    const auto value =
        hasIndex ? parseCellNumber({colon + 1, pair.end()}, Decimal::kUnknown) : std::nullopt;
    if (!value) fail("expected INDEX:NUMBER, but got '{:.40}'", pair);
    const bool isBeyond = index >= firstIndex_ + type_.width;
    if (isBeyond && unseen_ != UnseenPolicy::kFail) {
      skipped_.add(row, pair);
      continue;
    }
    if (index < firstIndex_ || isBeyond) {
      fail("index {} is out of range: the data layer's size is {}, so it must be from {} to {}{}",
           index, type_.width, firstIndex_, firstIndex_ + type_.width - 1,
           index == 0 ? ". For a file that counts from 0, give first_index=0" : "");
    }
    if (!std::isfinite(static_cast<float>(*value))) fail("'{:.40}' is not finite in float32", pair);
    column.ids.push_back(static_cast<int32_t>(index - firstIndex_));
    column.values.push_back(toFloat(*value));
  }
}

}  // namespace paddle
