#pragma once

#include "paddle/base/Files.h"
#include "paddle/parameter/Parameter.h"

// v1's parameter file: a 16-byte header, then the values. See doc/reference/file-formats.md.

namespace paddle {

constexpr size_t kParameterHeaderBytes = 16;

/// Both continue from the file's position. A shard reads only its own rows of the file.
void writeValues(File& file, const Parameter& parameter);
void readValues(File& file, Parameter& parameter);

// The steps of `writeValues`, for a parameter whose rows come from several ranks.
void writeHeader(File& file, const Parameter& parameter);
void requireFiniteToSave(const Parameter& parameter, std::span<const float> values);

/// Writes raw device memory, with no header.
void writeArray(File& file, Device& device, const void* array, size_t bytes);

/// Drops other shards' rows from a chunk of an unsharded array, which starts at item `first`.
template <class T>
void keepShardRows(std::vector<T>& chunk, int64_t first, int64_t rowLength, Partition shard) {
  if (shard.count == 1) return;
  std::vector<T> own;
  for (int64_t at = 0; at < std::ssize(chunk);) {
    const int64_t row = (first + at) / rowLength;
    const int64_t end = std::min<int64_t>(std::ssize(chunk), (row + 1) * rowLength - first);
    if (row % shard.count == shard.index)
      own.insert(own.end(), chunk.begin() + at, chunk.begin() + end);
    at = end;
  }
  chunk = std::move(own);
}

/// The parameter's name, with each '/' written as "%2F".
std::string fileNameOf(std::string_view parameterName);
inline std::string fileNameOf(const Parameter& parameter) { return fileNameOf(parameter.name()); }

/// Whether the file has a valid header, and the length that the header implies.
bool isParameterFile(const Path& path);

}  // namespace paddle
