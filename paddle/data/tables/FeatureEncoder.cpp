#include "paddle/data/tables/FeatureEncoder.h"

#include <glog/logging.h>

#include <charconv>
#include <cmath>

#include "paddle/data/tables/CellTokens.h"
#include "paddle/data/tables/FeatureHashing.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

TensorType slotTypeOf(TableInput::Kind kind, int64_t size) {
  switch (kind) {
    case TableInput::CLASS:
    case TableInput::CATEGORY: return {TensorKind::kId, size};
    case TableInput::CLASSES:
    case TableInput::CATEGORIES:
    case TableInput::DATE_PARTS:
    case TableInput::WORD_BAG: return {TensorKind::kSparseBinary, size};
    case TableInput::TOKENS:
    case TableInput::WORD_SEQUENCE: return {TensorKind::kId, size, SequenceLevel::kSequence};
    case TableInput::SPARSE: return {TensorKind::kSparseFloat, size};
    case TableInput::DATE:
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
    : declared_(schema.declared()),
      layer_(schema.declared().layer()),
      kind_(schema.declared().kind()),
      type_(slotTypeOf(kind_, schema.size())),
      firstIndex_(schema.declared().first_index()),
      maxWords_(schema.declared().ngrams()),
      charLengths_{schema.declared().min_chars(), schema.declared().max_chars() + int64_t{1}},
      classes_({schema.classes().begin(), schema.classes().end()}),
      isOneVsRest_(schema.is_one_vs_rest()),
      unseen_(unseenPolicy(schema, data)),
      hashesMissing_(version1Rules) {
  const TableInput& declared = schema.declared();
  constexpr int kMaxNgram = 16;
  if (declared.ngrams() < 1 || std::max(declared.ngrams(), declared.max_chars()) > kMaxNgram)
    fail("data layer '{}': the length of an n-gram must be from 1 to {}", layer_, kMaxNgram);
  if (type_.isDense()) dense_.emplace(schema);
  if (!schema.vocabulary().empty()) vocabulary_.emplace(schema);
}

void FeatureEncoder::append(const TableRow& row, size_t input, HostTensor& column) {
  const auto eachCell = [&](const auto& visit) { row.forEachCell(input, visit); };
  switch (kind_) {
    case TableInput::NUMBERS:
    case TableInput::DATE:
      column.values.resize(column.values.size() + type_.width);
      dense_->encode(row, input, &*(column.values.end() - type_.width));
      break;
    case TableInput::CLASSES: appendClasses(row, input, column); break;
    case TableInput::CLASS:
      eachCell(
          [&](size_t, std::string_view cell) { column.ids.push_back(encodeClass(row, cell)); });
      break;
    case TableInput::CATEGORY:
    case TableInput::CATEGORIES:
    case TableInput::DATE_PARTS:
      vocabulary_ ? appendFromVocabulary(row, input, column) : appendCategories(row, input, column);
      break;
    case TableInput::WORD_BAG:
    case TableInput::WORD_SEQUENCE:
      vocabulary_ ? appendFromVocabulary(row, input, column)
                  : eachCell([&](size_t, std::string_view cell) { appendWords(cell, column); });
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
  if (unseen_ != UnseenPolicy::kSkipsRow || isOneVsRest_) return false;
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
                           kind_ == TableInput::SPARSE ? "Indices" : "Classes", layer_,
                           consequence));
}

int32_t FeatureEncoder::encodeClass(const TableRow& row, std::string_view cell) {
  if (const auto id = classes_.find(cell)) return *id;
  if (isMissingLabel(cell)) return -1;
  if (isOneVsRest_) return 0;
  if (unseen_ == UnseenPolicy::kFail) {
    fail(
        "'{:.40}' is none of the classes {}, which come from names=, or else from the data that "
        "the model was first trained on",
        cell, formatClasses(classes_.names()));
  }
  skipped_.add(row, cell);
  return unseen_ == UnseenPolicy::kScoredAsError ? kUnseenClass : -1;
}

void FeatureEncoder::appendClasses(const TableRow& row, size_t input, HostTensor& column) {
  const int64_t first = std::ssize(column.ids);
  row.forEachCell(input, [&](size_t index, std::string_view cell) {
    if (declared_.columns_size() > 1) {
      if (parseIndicator(cell)) column.ids.push_back(static_cast<int32_t>(index));
      return;
    }
    for (const std::string_view label : splitLabels(cell, declared_)) {
      if (const int32_t id = encodeClass(row, label); id >= 0) column.ids.push_back(id);
    }
  });
  std::sort(column.ids.begin() + first, column.ids.end());
  column.ids.erase(std::unique(column.ids.begin() + first, column.ids.end()), column.ids.end());
}

void FeatureEncoder::appendFromVocabulary(const TableRow& row, size_t input,
                                          HostTensor& column) const {
  if (declared_.adds_start()) column.ids.push_back(kStartWord);
  forEachToken(declared_, row, input, [&](int32_t index, std::string_view token) {
    const int32_t id = vocabulary_->find(index, token);
    if (id >= 0 || kind_ == TableInput::CATEGORY) column.ids.push_back(id);
  });
  if (declared_.adds_end()) column.ids.push_back(kEndWord);
}

inline int32_t FeatureEncoder::bucketOf(uint64_t hash) const {
  return bucketOfHash(hash, type_.width);
}

inline int32_t FeatureEncoder::encodeCategory(std::string_view cell, size_t index,
                                              std::string& buffer) const {
  if (!hashesMissing_ && isMissingLabel(cell)) return -1;
  const std::string_view category = normalizeCategory(cell, buffer);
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
