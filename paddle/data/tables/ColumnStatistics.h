#pragma once

#include "paddle/proto/ColumnStatistics.pb.h"
#include "paddle/proto/DataConfig.pb.h"

namespace paddle {

/// Reads a table as training would, and counts what each column holds. `label` is a column's name,
/// or else its position. Rows without a label are skipped. Memory does not grow with the rows.
TableStatistics computeStatistics(const DataConfig& data, const std::string& label);

}  // namespace paddle
