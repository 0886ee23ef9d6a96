#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace paddle {

/// A hash of the bytes of some files.
class FilesHash {
 public:
  /// Reads them, unless their sizes and times are as at the last call. It leaves out a pipe, which
  /// can be read only once, and a missing file, which its reader will refuse.
  void update(const std::vector<std::string>& paths);
  uint64_t value() const { return value_; }

 private:
  uint64_t stamp_ = 0;
  uint64_t value_ = 0;
};

}  // namespace paddle
