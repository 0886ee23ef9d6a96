#include "paddle/data/tables/FeatureEncoder.h"

#include <glog/logging.h>
#include <xxhash.h>

#include <charconv>
#include <cmath>

#include "paddle/data/tables/TextNormalization.h"
#include "paddle/tensor/TensorType.h"

namespace paddle {
namespace {

TensorType slotTypeOf(TableInput::Kind kind, int64_t size) {
  switch (kind) {
    case TableInput::CLASS:
    case TableInput::CATEGORY: return {TensorKind::kId, size};
    case TableInput::CATEGORIES:
    case TableInput::WORD_BAG: return {TensorKind::kSparseBinary, size};
    case TableInput::WORD_SEQUENCE: return {TensorKind::kId, size, SequenceLevel::kSequence};
    case TableInput::SPARSE: return {TensorKind::kSparseFloat, size};
    case TableInput::NUMBERS: break;
  }
  return {TensorKind::kDense, size};
}

}  // namespace

void SkipCounter::add(const TableCursor& cursor, std::string_view cell) {
  if (count_++ > 0) return;
  first_ =
      cell.empty() ? cursor.location() : fmt::format("'{:.40}' in {}", cell, cursor.location());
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
      classes_({schema.classes().begin(), schema.classes().end()}),
      unseen_(unseenPolicy(schema, data)),
      hashesMissing_(version1Rules) {
  const TableInput& declared = schema.declared();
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

void FeatureEncoder::append(const TableCursor& cursor, size_t input, HostTensor& column) {
  const Decimal decimal = cursor.decimal();
  cursor.forEachCell(input, [&](size_t index, std::string_view cell) {
    switch (kind_) {
      case TableInput::NUMBERS: return column.values.push_back(encodeNumber(cell, index, decimal));
      case TableInput::CLASS: return column.ids.push_back(encodeClass(cursor, cell));
      case TableInput::CATEGORY: return column.ids.push_back(encodeCategory(cell, index));
      case TableInput::CATEGORIES:
        if (const int32_t id = encodeCategory(cell, index); id >= 0) column.ids.push_back(id);
        return;
      case TableInput::WORD_BAG:
      case TableInput::WORD_SEQUENCE: return appendWords(cell, column);
      case TableInput::SPARSE: return appendPairs(cursor, cell, column);
    }
  });
  const auto end = static_cast<int32_t>(column.ids.size());
  if (type_.isSparse()) column.rowOffsets.push_back(end);
  if (type_.level == SequenceLevel::kSequence) column.sequences.starts.push_back(end);
}

bool FeatureEncoder::skips(const TableCursor& cursor, size_t input) {
  if (unseen_ != UnseenPolicy::kSkipsRow) return false;
  bool isUnseen = false;
  cursor.forEachCell(input, [&](size_t, std::string_view cell) {
    isUnseen = !classes_.find(cell);
    if (isUnseen) skipped_.add(cursor, cell);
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

int32_t FeatureEncoder::encodeClass(const TableCursor& cursor, std::string_view cell) {
  if (const auto id = classes_.find(cell)) return *id;
  if (isMissingLabel(cell)) return -1;
  if (unseen_ == UnseenPolicy::kFail) {
    fail(
        "'{:.40}' is none of the classes {}, which come from names=, or else from the data that "
        "the model was first trained on",
        cell, formatClasses(classes_.names()));
  }
  skipped_.add(cursor, cell);
  return unseen_ == UnseenPolicy::kScoredAsError ? kUnseenClass : -1;
}

float FeatureEncoder::encodeNumber(std::string_view cell, size_t index, Decimal decimal) const {
  const Scaling& scaling = scalings_[index];
  double number = parsePlainNumber(cell, decimal);
  if (!std::isfinite(static_cast<float>(number))) {
    const std::optional<double> formatted = parseNumberOrMissing(cell, decimal);
    if (!formatted && !scaling.missing)
      fail("the value is missing ('{}'); missing=0 or missing=\"mean\" would fill it in", cell);
    number = formatted ? *formatted : *scaling.missing;
  }
  return static_cast<float>((number - scaling.shift) * scaling.scale);
}

int32_t FeatureEncoder::hashOf(std::string_view text, uint64_t seed) const {
  return static_cast<int32_t>(XXH3_64bits_withSeed(text.data(), text.size(), seed) % type_.width);
}

int32_t FeatureEncoder::encodeCategory(std::string_view cell, size_t index) const {
  if (!hashesMissing_ && isMissingLabel(cell)) return -1;
  // pandas writes 12 as 12.0 in an integer column that has a missing value.
  const bool isWhole =
      cell.ends_with(".0") && cell.find_first_not_of("-0123456789") == cell.size() - 2;
  const std::string category = normalizeText(isWhole ? cell.substr(0, cell.size() - 2) : cell);
  return category.empty() ? -1 : hashOf(category, index);
}

void FeatureEncoder::appendWords(std::string_view cell, HostTensor& column) {
  const std::string text = normalizeText(cell);
  tokenizeWords(text, words_);
  for (const std::string_view word : words_) column.ids.push_back(hashOf(word, 0));
}

void FeatureEncoder::appendPairs(const TableCursor& cursor, std::string_view cell,
                                 HostTensor& column) {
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
      skipped_.add(cursor, pair);
      continue;
    }
    if (index < firstIndex_ || isBeyond) {
      fail("index {} is out of range: the data layer's size is {}, so it must be from {} to {}{}",
           index, type_.width, firstIndex_, firstIndex_ + type_.width - 1,
           index == 0 ? ". For a file that counts from 0, give first_index=0" : "");
    }
    if (!std::isfinite(static_cast<float>(*value))) fail("'{:.40}' is not finite in float32", pair);
    column.ids.push_back(static_cast<int32_t>(index - firstIndex_));
    column.values.push_back(static_cast<float>(*value));
  }
}

}  // namespace paddle
