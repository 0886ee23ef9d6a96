#include "paddle/data/tables/SchemaFile.h"

#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "paddle/base/Error.h"
#include "paddle/data/tables/CellTokens.h"
#include "paddle/data/tables/DenseEncoder.h"
#include "paddle/data/tables/Vocabulary.h"

namespace paddle {
namespace {

constexpr uint32_t kSchemaVersion = 2;

bool hasConsistentScalings(const InputSchema& input) {
  const TableInput& declared = input.declared();
  if (input.scalings().empty()) return !needsScalings(declared);
  const auto isValid = [&](const ColumnScaling& scaling) {
    return scaling.quantiles_size() == scaling.normal_scores_size() &&
           (declared.scale() != TableInput::QUANTILE || !scaling.quantiles().empty()) &&
           std::ranges::is_sorted(scaling.quantiles());
  };
  return input.scalings_size() == input.positions_size() &&
         std::ranges::all_of(input.scalings(), isValid);
}

bool hasConsistentVocabulary(const InputSchema& input) {
  const auto& columns = input.vocabulary_columns();
  const auto isColumn = [&](int32_t at) { return at >= 0 && at < tokenColumns(input); };
  const TableInput& declared = input.declared();
  if (input.vocabulary().empty()) return declared.kind() != TableInput::DATE_PARTS;
  const bool isSequence = declared.kind() == TableInput::WORD_SEQUENCE;
  return input.vocabulary_size() <= input.size() &&
         (isSequence ? input.vocabulary_size() >= std::ssize(kSpecialWords)
                     : !declared.adds_start() && !declared.adds_end()) &&
         (columns.empty() || columns.size() == input.vocabulary_size()) &&
         std::ranges::all_of(columns, isColumn);
}

bool isConsistent(const InputSchema& input) {
  const int columns = input.positions_size();
  const auto isInTable = [&](int32_t at) { return at >= 0 && at < input.table_width(); };
  const TableInput::Kind kind = input.declared().kind();
  const bool takesOne = kind == TableInput::CLASS || kind == TableInput::CATEGORY;
  return input.size() > 0 && columns > 0 && std::ranges::all_of(input.positions(), isInTable) &&
         (!isDense(input.declared()) || denseWidth(input) == input.size()) &&
         (!takesOne || columns == 1) && (kind != TableInput::CLASSES || columns <= input.size()) &&
         (input.column_names().empty() || input.column_names_size() == columns) &&
         (input.means().empty() || input.means_size() == columns) &&
         input.deviations_size() == input.means_size() && input.classes_size() <= input.size() &&
         (input.class_counts().empty() || input.class_counts_size() == input.classes_size()) &&
         std::ranges::none_of(input.classes(), &std::string::empty) &&
         hasConsistentScalings(input) && hasConsistentVocabulary(input);
}

/// Names what differs between two encodings, or returns null if they give the model the same
/// numbers. Renamed columns and another imputation do not count.
const char* differingPart(const InputSchema& a, const InputSchema& b) {
  using std::ranges::equal;
  const bool haveSameColumns =
      equal(a.positions(), b.positions()) ||
      (!a.column_names().empty() && equal(a.column_names(), b.column_names()));
  if (a.declared().kind() != b.declared().kind() || a.size() != b.size() || !haveSameColumns)
    return "columns";
  if (a.declared().tokenizer() != b.declared().tokenizer()) return "tokens";
  if (!equal(a.classes(), b.classes())) return "classes";
  const auto howTokensAreMade = [](const TableInput& input) {
    return std::tuple(input.split(), input.adds_start(), input.adds_end(), input.ngrams(),
                      input.min_chars(), input.max_chars());
  };
  if (!equal(a.vocabulary(), b.vocabulary()) ||
      !equal(a.vocabulary_columns(), b.vocabulary_columns()) ||
      !equal(a.declared().date_parts(), b.declared().date_parts()) ||
      howTokensAreMade(a.declared()) != howTokensAreMade(b.declared()))
    return hasCategories(a.declared()) ? "categories" : "words";
  if (a.declared().scale() != b.declared().scale()) return "scales";
  if (a.declared().scale() != TableInput::UNSCALED &&
      !equal(a.scalings(), b.scalings(), google::protobuf::util::MessageDifferencer::Equivalent))
    return "scales";
  const bool scales = a.declared().standardize();
  if (scales != b.declared().standardize()) return "scales";
  if (scales && !(equal(a.means(), b.means()) && equal(a.deviations(), b.deviations())))
    return "scales";
  return nullptr;
}

}  // namespace

void writeSchema(const Path& path, TableSchema schema) {
  schema.set_version(kSchemaVersion);
  google::protobuf::util::JsonPrintOptions options;
  options.add_whitespace = options.preserve_proto_field_names = true;
  std::string text;
  CHECK(google::protobuf::util::MessageToJsonString(schema, &text, options).ok());
  writeFile(path, text);
}

TableSchema parseSchema(const std::string& text, const Path& path) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;  // So that a later version is refused as such.
  TableSchema schema;
  const bool isJson = google::protobuf::util::JsonStringToMessage(text, &schema, options).ok();
  if (isJson && (schema.version() < 1 || schema.version() > kSchemaVersion)) {
    fail("{} has format version {}, and this release reads versions 1 to {}", path.string(),
         schema.version(), kSchemaVersion);
  }
  if (!isJson || !std::ranges::all_of(schema.inputs(), isConsistent)) {
    fail("{} is damaged. Without it, class names and scales would be taken from the training data",
         path.string());
  }
  if (schema.version() == 1) schema.set_version1_rules(true);
  return schema;
}

void requireSameColumns(const TableSchema& saved, const TableSchema& schema, const Path& path) {
  for (const InputSchema& input : schema.inputs()) {
    for (const InputSchema& old : saved.inputs()) {
      if (old.declared().layer() != input.declared().layer()) continue;
      const char* part = differingPart(old, input);
      if (!part) continue;
      fail(
          "data layer '{}' would get other {} than those that the model was trained with, which "
          "are in {}. Use the config that trained it, and one model at a time; or train on from "
          "its parameters with --init_model_path",
          old.declared().layer(), part, path.string());
    }
  }
}

}  // namespace paddle
