#pragma once

#include <span>
#include <string>

#include "paddle/base/Range.h"

namespace paddle {

/// A temporary file without a name, so that it is private and goes however the program ends. It
/// lies in $TMPDIR, or else in /var/tmp, since /tmp is often held in memory.
class ScratchFile {
 public:
  ScratchFile();
  ~ScratchFile();
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// Returns where the bytes lie. It fails before the disk is quite full, for others write there
  /// too.
  Range append(std::span<const char> bytes);
  void read(Range place, std::string& bytes) const;
  /// Has the system fetch them in the background.
  void readAhead(Range place) const;

 private:
  [[noreturn]] void failWith(int problem) const;

  std::string folder_;
  int descriptor_ = -1;
  int64_t size_ = 0;
};

}  // namespace paddle
