#pragma once

#include "paddle/base/Files.h"
#include "paddle/proto/Tables.pb.h"

// Reads and writes a checkpoint's columns.json. See doc/reference/file-formats.md.

namespace paddle {

void writeSchema(const Path& path, TableSchema schema);

/// Fails on a later version or an inconsistent schema. For version 1 it sets `version1_rules`.
TableSchema parseSchema(const std::string& text, const Path& path);
inline TableSchema readSchema(const Path& path) { return parseSchema(readFile(path), path); }

/// Fails if `schema` encodes a data layer differently from `saved`, which came from `path`.
void requireSameColumns(const TableSchema& saved, const TableSchema& schema, const Path& path);

}  // namespace paddle
