#include "paddle/data/tables/SchemaFile.h"

#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "paddle/base/Error.h"

namespace paddle {
namespace {

constexpr uint32_t kSchemaVersion = 2;

bool isConsistent(const InputSchema& input) {
  const int columns = input.positions_size();
  const auto isInTable = [&](int32_t at) { return at >= 0 && at < input.table_width(); };
  const TableInput::Kind kind = input.declared().kind();
  const bool takesOne = kind == TableInput::CLASS || kind == TableInput::CATEGORY;
  return input.size() > 0 && columns > 0 && std::ranges::all_of(input.positions(), isInTable) &&
         (kind != TableInput::NUMBERS || columns == input.size()) && (!takesOne || columns == 1) &&
         (input.column_names().empty() || input.column_names_size() == columns) &&
         (input.means().empty() || input.means_size() == columns) &&
         input.deviations_size() == input.means_size() && input.classes_size() <= input.size() &&
         std::ranges::none_of(input.classes(), &std::string::empty);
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
