#include <iostream>

#include "paddle/cli/Jobs.h"
#include "paddle/data/tables/SchemaInference.h"

namespace paddle {

void runSchemaJob() {
  TrainerConfig config;
  if (!config.ParseFromIstream(&std::cin)) fail("--job=schema is for the config parser");
  inferSchemaForSizes(config);
  writeToStandardOutput(config.table_schema().SerializeAsString());
}

}  // namespace paddle
