#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/tensor/Workers.h"
#include "tests/fuzz/Fuzzer.h"

namespace paddle {

/// The file is a tar of a checkpoint, such as that of tests/fixtures/words_2.
void readFuzzed(const Path& path) {
  static Workers workers(cpuDevices(1), /*threads=*/1);
  const Checkpoint checkpoint = Checkpoint::find(path);
  ignoringErrors([&] { checkpoint.hasInsertionOrder(); });
  ignoringErrors([&] { checkpoint.schema(); });
  Parameters parameters;
  parameters.emplace_back(fromText<ParameterConfig>(R"(name: "_scores.w0" size: 6 dims: [3, 2])"),
                          workers.device());
  checkpoint.load(parameters);
}

}  // namespace paddle
