#include <iostream>

#include "paddle/cli/Jobs.h"
#include "paddle/data/tables/ColumnStatistics.h"

namespace paddle {

void runColumnStatisticsJob(const Options& options) {
  DataConfig data;
  if (!data.ParseFromIstream(&std::cin)) fail("--job=column_statistics is for `paddle new --from`");
  writeToStandardOutput(computeStatistics(data, options.prediction.key).SerializeAsString());
}

}  // namespace paddle
