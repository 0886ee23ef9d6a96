#include "paddle/data/tables/Encoder.h"

#include <xxhash.h>

#include <charconv>
#include <cmath>

#include "paddle/data/tables/TextNormalization.h"
#include "paddle/tensor/UnseenClass.h"

namespace paddle {
namespace {

Type slotTypeOf(TableInput::Kind kind, int64_t size) {
  switch (kind) {
    case TableInput::CLASS:
    case TableInput::CATEGORY: return {Kind::kId, size};
    case TableInput::CATEGORIES:
    case TableInput::WORD_BAG: return {Kind::kSparseBinary, size};
    case TableInput::WORD_SEQUENCE: return {Kind::kId, size, Level::kSequence};
    case TableInput::SPARSE: return {Kind::kSparseFloat, size};
    case TableInput::NUMBERS: break;
  }
  return {Kind::kDense, size};
}

}  // namespace

Encoder::Unseen Encoder::treatmentOfUnseen(const InputSchema& schema, const DataConfig& data) {
  if (!data.for_test()) return Unseen::kRefused;
  const bool isLabel = schema.is_target() && schema.declared().kind() == TableInput::CLASS;
  if (!isLabel || data.has_prediction()) return Unseen::kIgnored;
  return schema.scores_unseen() ? Unseen::kScoredAsError : Unseen::kSkipsRow;
}

Encoder::Encoder(const InputSchema& schema, const DataConfig& data, bool version1Rules)
    : layer_(schema.declared().layer()),
      kind_(schema.declared().kind()),
      type_(slotTypeOf(kind_, schema.size())),
      firstIndex_(schema.declared().first_index()),
      classes_({schema.classes().begin(), schema.classes().end()}),
      unseen_(treatmentOfUnseen(schema, data)),
      hashesGaps_(version1Rules) {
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

void Encoder::append(const TableCursor& cursor, size_t input, Column& column) {
  const Decimal decimal = cursor.decimal();
  cursor.forEachCell(input, [&](size_t index, std::string_view cell) {
    switch (kind_) {
      case TableInput::NUMBERS: return column.values.push_back(valueOf(cell, index, decimal));
      case TableInput::CLASS: return column.ids.push_back(classOf(cursor, cell));
      case TableInput::CATEGORY: return column.ids.push_back(categoryOf(cell, index));
      case TableInput::CATEGORIES:
        if (const int32_t id = categoryOf(cell, index); id >= 0) column.ids.push_back(id);
        return;
      case TableInput::WORD_BAG:
      case TableInput::WORD_SEQUENCE: return appendWords(cell, column);
      case TableInput::SPARSE: return appendPairs(cursor, cell, column);
    }
  });
  const auto end = static_cast<int32_t>(column.ids.size());
  if (type_.isSparse()) column.rowStarts.push_back(end);
  if (type_.level == Level::kSequence) column.sequences.starts.push_back(end);
}

bool Encoder::skips(const TableCursor& cursor, size_t input) {
  if (unseen_ != Unseen::kSkipsRow) return false;
  bool isUnseen = false;
  cursor.forEachCell(input, [&](size_t, std::string_view cell) {
    isUnseen = !classes_.find(cell);
    if (isUnseen) omissions_.add(cursor, cell);
  });
  return isUnseen;
}

void Encoder::logOmissions() const {
  const char* fate = unseen_ == Unseen::kScoredAsError ? "count as errors"
                     : unseen_ == Unseen::kSkipsRow ? "cannot be scored, so their rows are skipped"
                                                    : "count for nothing";
  omissions_.log(fmt::format("{} of '{}' that training did not have {}",
                             kind_ == TableInput::CLASS ? "Classes" : "Indices", layer_, fate));
}

int32_t Encoder::classOf(const TableCursor& cursor, std::string_view cell) {
  if (const auto id = classes_.find(cell)) return *id;
  if (isMissingLabel(cell)) return -1;
  if (unseen_ == Unseen::kRefused) {
    fail(
        "'{:.40}' is none of the classes {}, which come from names=, or else from the data that "
        "the model was first trained on",
        cell, listOfClasses(classes_.names()));
  }
  omissions_.add(cursor, cell);
  return unseen_ == Unseen::kScoredAsError ? kUnseenClass : -1;
}

float Encoder::valueOf(std::string_view cell, size_t index, Decimal decimal) const {
  const Scaling& scaling = scalings_[index];
  double number = plainNumber(cell, decimal);
  if (!std::isfinite(static_cast<float>(number))) {
    const std::optional<double> untidy = numberOrMissing(cell, decimal);
    if (!untidy && !scaling.missing)
      fail("the value is missing ('{}'); missing=0 or missing=\"mean\" would fill it in", cell);
    number = untidy ? *untidy : *scaling.missing;
  }
  return static_cast<float>((number - scaling.shift) * scaling.scale);
}

int32_t Encoder::hashOf(std::string_view text, uint64_t seed) const {
  return static_cast<int32_t>(XXH3_64bits_withSeed(text.data(), text.size(), seed) % type_.width);
}

int32_t Encoder::categoryOf(std::string_view cell, size_t index) const {
  if (!hashesGaps_ && isMissingLabel(cell)) return -1;
  // pandas writes a column of integers as 12.0 once it has a gap.
  const bool isWhole =
      cell.ends_with(".0") && cell.find_first_not_of("-0123456789") == cell.size() - 2;
  const std::string category = folded(isWhole ? cell.substr(0, cell.size() - 2) : cell);
  return category.empty() ? -1 : hashOf(category, index);
}

void Encoder::appendWords(std::string_view cell, Column& column) {
  const std::string text = folded(cell);
  findWords(text, words_);
  for (const std::string_view word : words_) column.ids.push_back(hashOf(word, 0));
}

void Encoder::appendPairs(const TableCursor& cursor, std::string_view cell, Column& column) {
  while (!cell.empty()) {
    const std::string_view pair = takeFirstWord(cell);
    int64_t index = 0;
    const auto [colon, problem] = std::from_chars(pair.begin(), pair.end(), index);
    const bool hasIndex = problem == std::errc() && colon != pair.end() && *colon == ':';
    const auto value =
        hasIndex ? parseCellNumber({colon + 1, pair.end()}, Decimal::kUnknown) : std::nullopt;
    if (!value) fail("expected INDEX:NUMBER, but got '{:.40}'", pair);
    const bool isBeyond = index >= firstIndex_ + type_.width;
    if (isBeyond && unseen_ != Unseen::kRefused) {
      omissions_.add(cursor, pair);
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
