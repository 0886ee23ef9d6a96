#include "paddle/data/tables/SchemaFile.h"

#include <glog/logging.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>

#include "paddle/utils/Error.h"

namespace paddle {
namespace {

constexpr uint32_t kSchemaVersion = 1;

bool fitsTogether(const InputSchema& input) {
  const int columns = input.positions_size();
  const auto isInTable = [&](int32_t at) { return at >= 0 && at < input.table_width(); };
  const TableInput::Kind kind = input.declared().kind();
  const bool takesOne = kind == TableInput::CLASS || kind == TableInput::CATEGORY;
  return input.size() > 0 && std::ranges::all_of(input.positions(), isInTable) &&
         (kind != TableInput::NUMBERS || columns == input.size()) && (!takesOne || columns == 1) &&
         (input.column_names().empty() || input.column_names_size() == columns) &&
         (input.means().empty() || input.means_size() == columns) &&
         input.deviations_size() == input.means_size() && input.classes_size() <= input.size() &&
         std::ranges::none_of(input.classes(), &std::string::empty);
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

TableSchema readSchema(const Path& path) {
  google::protobuf::util::JsonParseOptions options;
  options.ignore_unknown_fields = true;  // So that a later version is refused as such.
  TableSchema schema;
  const bool isJson =
      google::protobuf::util::JsonStringToMessage(readFile(path), &schema, options).ok();
  if (isJson && schema.version() != kSchemaVersion) {
    fail("{} has format version {}, and this release reads version {}", path.string(),
         schema.version(), kSchemaVersion);
  }
  if (!isJson || !std::ranges::all_of(schema.inputs(), fitsTogether)) {
    fail("{} is damaged. Without it, class names and scales would be taken from the training data",
         path.string());
  }
  return schema;
}

void warnOfChanges(const Path& path, const TableSchema& schema) {
  const TableSchema saved = readSchema(path);
  for (const InputSchema& input : schema.inputs()) {
    for (const InputSchema& old : saved.inputs()) {
      LOG_IF(WARNING, old.declared().layer() == input.declared().layer() &&
                          old.SerializeAsString() != input.SerializeAsString())
          << "Data layer '" << input.declared().layer() << "' now has other columns, classes or "
          << "scales than those that the model was trained with, which are in " << path.string();
    }
  }
}

}  // namespace paddle
