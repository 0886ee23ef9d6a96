#pragma once

#include <span>
#include <string>

#include "paddle/base/Range.h"

namespace paddle {

/// An unlinked temporary file, so it is private and disappears however the program ends. It is
/// created in $TMPDIR, or else in /var/tmp, since /tmp is often in memory. A job that has
/// been handed data frames keeps it in memory, as they are.
class ScratchFile {
 public:
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// Returns the byte range that was written. It fails shortly before the disk is full, to leave
  /// room for other programs.
  Range append(std::span<const char> bytes);
  void read(Range range, std::string& bytes) const;
  /// Asks the kernel to prefetch the range.
  void readAhead(Range range) const;

 private:
  [[noreturn]] void failWith(int problem) const;

  std::string folder_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace paddle
