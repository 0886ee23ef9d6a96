#pragma once

#include "paddle/base/Files.h"
#include "paddle/parameter/Parameter.h"

// v1's parameter file: a 16-byte header, then the values. See doc/reference/file-formats.md.

namespace paddle {

constexpr size_t kParameterHeaderBytes = 16;

/// Both go on from the file's present position. A shard reads its own rows of the whole table.
void writeValues(File& file, const Parameter& parameter);
void readValues(File& file, Parameter& parameter);

// The steps of `writeValues`, for a table whose rows come from several ranks.
void writeHeader(File& file, const Parameter& parameter);
void requireFiniteToSave(const Parameter& parameter, std::span<const float> values);

/// Device memory, as it is.
void writeArray(File& file, Device& device, const void* array, size_t bytes);

/// Drops what other shards hold from a piece of a whole table, which starts at item `first`.
template <class T>
void keepShardRows(std::vector<T>& piece, int64_t first, int64_t rowLength, Partition shard) {
  if (shard.count == 1) return;
  std::vector<T> own;
  for (int64_t at = 0; at < std::ssize(piece);) {
    const int64_t row = (first + at) / rowLength;
    const int64_t end = std::min<int64_t>(std::ssize(piece), (row + 1) * rowLength - first);
    if (row % shard.count == shard.index)
      own.insert(own.end(), piece.begin() + at, piece.begin() + end);
    at = end;
  }
  piece = std::move(own);
}

/// The parameter's name, but for a '/', which is written as "%2F".
std::string fileNameOf(std::string_view parameterName);
inline std::string fileNameOf(const Parameter& parameter) { return fileNameOf(parameter.name()); }

/// Whether it has a parameter file's header, and the length that this gives.
bool isParameterFile(const Path& path);

}  // namespace paddle
