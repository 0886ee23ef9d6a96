#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// The entries of a data source's file list: paths, or the strings that a provider is called with.
std::vector<std::string> listEntries(const DataConfig& data);

/// Makes a data source read all of `input` instead of its own list. `input` is a single entry, or a
/// list file whose name ends with `.list`.
void overrideInput(const std::string& input, DataConfig& data);

/// The paths that a shell pattern matches.
std::vector<std::string> matchingPaths(const std::string& pattern);

/// A hash of the contents of the listed files.
class FilesHash {
 public:
  /// Hashes the files again, unless their sizes and modification times are unchanged. It skips
  /// pipes, which can be read only once, and missing files, which the reader reports.
  void update(const std::vector<std::string>& paths);
  uint64_t value() const { return value_; }

 private:
  uint64_t stamp_ = 0;
  uint64_t value_ = 0;
};

}  // namespace paddle
