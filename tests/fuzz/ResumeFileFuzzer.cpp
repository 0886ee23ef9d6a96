#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/checkpoint/ResumeFile.h"
#include "paddle/optimizer/SgdThreadUpdater.h"
#include "paddle/proto/TrainerConfig.pb.h"
#include "tests/fuzz/Fuzzer.h"

namespace paddle {

/// The model is that of tests/fixtures/resume_1.
void readFuzzed(const Path& path) {
  static const auto kConfig = fromText<TrainerConfig>(R"(
      opt_config { algorithm: "sgd" learning_method: "rmsprop" learning_rate: 0.005
                   average_window: 0.3 max_average_window: 6 }
      model_config { parameters: [
          { name: "_vector.w0" size: 250 dims: [50, 5] decay_rate: 0.01 sparse_update: true },
          { name: "_hidden.w0" size: 18 dims: [3, 6] decay_rate: 0.01 },
          { name: "_hidden.w1" size: 30 dims: [5, 6] decay_rate: 0.01 },
          { name: "_hidden.wbias" size: 6 dims: [1, 6] decay_rate: 0.01 },
          { name: "_scores.w0" size: 18 dims: [6, 3] decay_rate: 0.01 },
          { name: "_scores.wbias" size: 3 dims: [1, 3] decay_rate: 0.01 }] })");
  static Workers workers(cpuDevices(1), /*threads=*/1);
  File file = File::open(path);
  const ResumeState state = readResumeHeader(file);
  verifyResumeArrays(file, state);

  Parameters parameters;
  for (const ParameterConfig& config : kConfig.model_config().parameters())
    parameters.emplace_back(config, workers.device());
  SgdThreadUpdater updater(kConfig.opt_config(), parameters, workers);
  if (!updater.resume(state.updater(), file)) return;
  const Gradients gradients = gradientsFor(parameters, workers.device());
  updater.update({&gradients, 1}, /*batchSize=*/4, state.pass());
  updater.finishPass();
  const AveragedValues averaged(updater);
}

}  // namespace paddle
