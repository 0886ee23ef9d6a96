#pragma once

#include "paddle/base/tests/TestSupport.h"
#include "paddle/trainer/Trainer.h"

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
