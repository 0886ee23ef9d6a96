#pragma once

#include <optional>

#include "paddle/data/tables/ColumnSelection.h"
#include "paddle/data/tables/CsvPreview.h"

namespace paddle {

/// The dialect of one CSV file. CsvDialect, in Tables.proto, is what a checkpoint stores of it.
struct SniffedDialect {
  CsvFormat format;
  std::vector<std::string> header;  // Empty if there is none.
  int64_t firstLine = 0;            // The first below the header, or below the opening comments.
  int32_t width = 0;                // The number of columns; 0 for an empty file.
  int32_t spareCells = 0;           // Trailing cells, unnamed or empty in the first rows.
  bool hasRowNames = false;         // Each row begins with a cell that is in no column.
};

/// Detects the dialect from the first rows, like Python's `csv.Sniffer`. Settings in `source` take
/// precedence. Otherwise the training files' dialect is assumed, unless this file contradicts it.
SniffedDialect sniffDialect(const TextFile& file, const TableSource& source,
                            const ColumnSelection& selection);

/// Normalizes a column name for comparison.
std::string normalizeColumnName(std::string_view name);

}  // namespace paddle
