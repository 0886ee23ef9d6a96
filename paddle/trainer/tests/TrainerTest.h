#pragma once

#include "paddle/base/tests/TestSupport.h"
#include "paddle/trainer/Trainer.h"
#include "paddle/trainer/callbacks/DefaultCallbacks.h"

namespace paddle {

/// CTest runs these in trainer/tests, where the tests' configs and their provider are.
class TrainerTest : public testing::Test {
 protected:
  Options optionsFor(const std::string& configFile) const {
    return {.config = configFile,
            .compute = {.useGpu = false},
            .saving = {.dir = saveDir.path()},
            .logging = {.dotPeriod = 0}};
  }

  TemporaryFolder saveDir;
};

}  // namespace paddle
