#pragma once

#include "paddle/data/FileList.h"
#include "paddle/data/tables/SchemaInference.h"
#include "tests/fuzz/Fuzzer.h"
#include "tests/fuzz/ReadPass.h"

namespace paddle {

/// Trains on the config's table. Then tests on `later`, and predicts for it from the first input.
inline void readAsEachJob(TrainerConfig config, const Path& later) {
  inferSchema(config);
  ignoringErrors([&] { readPass(config); });

  DataConfig& test = *config.mutable_test_data_config() = config.data_config();
  test.set_for_test(true);
  test.clear_file_entries();
  test.add_file_entries(later);
  ignoringErrors([&] { readPass(config, LoaderMode::kTestJob); });

  overrideInput(later, test);
  test.mutable_prediction();
  auto& inputs = *config.mutable_model_config()->mutable_input_layer_names();
  while (inputs.size() > 1) inputs.RemoveLast();
  ignoringErrors([&] { readPass(config, LoaderMode::kTestJob); });
}

}  // namespace paddle
