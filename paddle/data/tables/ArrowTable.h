#pragma once

#include <span>

#include "paddle/data/tables/RowReader.h"

namespace paddle {

/// A Parquet or Arrow file, a folder of those, or a frame that Python has handed over. A child
/// process (python/paddle/arrow) reads it with pyarrow, and sends its values as text.
struct ArrowTable {
  /// Goes by a file's first bytes, whatever its name.
  static bool isAt(const std::string& path);

  std::vector<std::string> columnNames() const;
  /// Each row has `width` cells, but only those at the ascending `positions` are read.
  std::unique_ptr<RowReader> rows(int32_t width, std::span<const int32_t> positions) const;

  std::string path;
  /// The names that the job may look for. One such as `vector[3]` makes columns of a list's items.
  std::vector<std::string> wanted;
};

}  // namespace paddle
