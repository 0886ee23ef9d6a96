#pragma once

#include "paddle/cli/predict/Fields.h"

namespace paddle {

/// A JSON string. Fails unless the text is UTF-8.
std::string jsonText(std::string_view text);

/// Quotes a cell as in RFC 4180, and guards against CSV injection: a spreadsheet would run `=1+1`,
/// but shows `'=1+1` as text.
std::string csvText(std::string_view text);

/// Formats predictions as lines of CSV or JSON. See doc/how-to/predict.md.
struct RecordFormat {
  /// Empty for JSON.
  std::string header() const;
  /// The names of the CSV columns over which a field is spread.
  static std::vector<std::string> columnsOf(const Field& field);
  /// `sample` counts within the `outputs`.
  std::string line(std::string_view key, const std::vector<HostTensor>& outputs,
                   int64_t sample) const;
  /// For a sample that has no prediction: empty cells, or nulls in JSON.
  std::string emptyLine(std::string_view key) const;

  bool isJson = false;
  std::string keyName;  // Empty if there is no key.
  std::vector<Field> fields;
};

}  // namespace paddle
