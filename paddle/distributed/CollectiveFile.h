#pragma once

#include <optional>

#include "paddle/base/Files.h"
#include "paddle/distributed/Communicator.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// A file that all ranks write collectively, and that rank 0 stores. The rows of a sharded
/// parameter are gathered a few at a time, so the file is the same as one process would write, and
/// no rank holds all of it.
class CollectiveFile {
 public:
  CollectiveFile(Communicator communicator, const Path& path);

  /// The file itself on rank 0, and null on the others.
  File* onRoot() { return file_ ? &*file_ : nullptr; }

  /// v1's parameter file.
  void writeValues(const Parameter& parameter);
  /// Device memory with the same number of bytes for each of the parameter's rows.
  void writeArray(const Parameter& parameter, const void* array, size_t bytes);
  /// Every rank's bytes, one rank after the other.
  void writeInRankOrder(std::span<const char> own);
  void sync();

 private:
  Communicator communicator_;
  std::optional<File> file_;
};

}  // namespace paddle
