#include "paddle/api/swig/Settings.h"

#include <glog/logging.h>

#include <cstdlib>

#include "paddle/base/Files.h"
#include "paddle/base/Text.h"
#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/cli/Flags.h"
#include "paddle/trainer/DeviceChoice.h"

namespace paddle::python {

Options& options() {
  static Options current;
  return current;
}

void startLogging() {
  reserveStandardStreams();  // Or the log could go to a checkpoint's file.
  if (google::IsGoogleLoggingInitialized()) return;
  if (!std::getenv("GLOG_logtostderr")) FLAGS_logtostderr = true;
  FLAGS_log_year_in_prefix = false;
  google::InitGoogleLogging("py_paddle");
}

void setFlags(std::vector<std::string> flags) {
  flags.insert(flags.begin(), "py_paddle");
  options() = parseFlags(static_cast<int>(flags.size()), nullTerminated(flags).data());
}

bool usesGpu() {
  if (!options().compute.useGpu) setUseGpu(!chooseWorkers(options())->device().isHost());
  return *options().compute.useGpu;
}

bool hasInsertionOrder(const std::string& path) {
  return std::filesystem::exists(path) && Checkpoint::find(path).hasInsertionOrder();
}

TrainerConfig parseConfig(std::span<const char> serialized) {
  TrainerConfig config;
  if (!config.ParsePartialFromArray(serialized.data(), static_cast<int>(serialized.size())))
    fail("the config is not a TrainerConfig");
  return config;
}

}  // namespace paddle::python
