#pragma once

#include "paddle/base/Files.h"
#include "paddle/proto/Tables.pb.h"

// A checkpoint's columns.json. See doc/reference/file-formats.md.

namespace paddle {

void writeSchema(const Path& path, TableSchema schema);

/// Refuses a file of a later version, and one whose parts do not fit together. One of version 1
/// gains `version1_rules`.
TableSchema parseSchema(const std::string& text, const Path& path);
inline TableSchema readSchema(const Path& path) { return parseSchema(readFile(path), path); }

/// Refuses a `schema` that reads one of its data layers otherwise than the one `saved` in `path`.
void requireSameColumns(const TableSchema& saved, const TableSchema& schema, const Path& path);

}  // namespace paddle
