#pragma once

#include "paddle/trainer/Trainer.h"
#include "paddle/utils/tests/TestSupport.h"

namespace paddle {

/// CTest runs these in this folder, where the tests' configs and their provider are.
class TrainerTest : public testing::Test {
 protected:
  Options optionsFor(const std::string& configFile) const {
    return {.config = configFile, .useGpu = false, .saveDir = saveDir.path(), .dotPeriod = 0};
  }

  TemporaryFolder saveDir;
};

}  // namespace paddle
