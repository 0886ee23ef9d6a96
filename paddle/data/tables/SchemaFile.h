#pragma once

#include "paddle/proto/Tables.pb.h"
#include "paddle/utils/Files.h"

// A checkpoint's columns.json. See doc/formats.md.

namespace paddle {

void writeSchema(const Path& path, TableSchema schema);

/// Refuses a file of a later version, and one whose parts do not fit together.
TableSchema readSchema(const Path& path);

/// Warns of each data layer that `schema` reads otherwise than the one in the file.
void warnOfChanges(const Path& path, const TableSchema& schema);

}  // namespace paddle
