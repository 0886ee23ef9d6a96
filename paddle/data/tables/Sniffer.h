#pragma once

#include <optional>

#include "paddle/data/tables/Preview.h"
#include "paddle/data/tables/WantedColumns.h"

namespace paddle {

/// How a CSV file is written.
struct SniffedFile {
  CsvFormat format;
  std::vector<std::string> header;  // Empty if there is none.
  int64_t firstLine = 0;            // The first below the header, or below the opening comments.
  int32_t width = 0;                // The number of columns; 0 for an empty file.
  int32_t spareCells = 0;           // After those: without a name, or empty in the first rows.
  bool hasRowNames = false;         // Each row begins with a cell that is in no column.
};

/// Finds that out from the first rows. What the source states holds. For the rest the file is taken
/// to be like the training files, unless it shows otherwise.
SniffedFile sniff(const TextFile& file, const TableSource& source, const WantedColumns& wanted);

/// The spelling by which the names of columns are compared.
std::string headingKey(std::string_view name);

}  // namespace paddle
