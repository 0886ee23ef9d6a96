#pragma once

#include "paddle/cli/predict/Fields.h"

namespace paddle {

/// Formats predictions as lines of CSV or JSON. See doc/how-to/predict.md.
struct RecordFormat {
  /// Empty for JSON.
  std::string header() const;
  /// `sample` counts within the `outputs`.
  std::string line(std::string_view key, const std::vector<HostTensor>& outputs,
                   int64_t sample) const;

  bool isJson = false;
  std::string keyName;  // Empty if there is no key.
  std::vector<Field> fields;
};

}  // namespace paddle
