#include "paddle/api/swig/UpdaterBinding.h"

#include <glog/logging.h>

#include "paddle/api/swig/Settings.h"
#include "paddle/trainer/Divergence.h"

namespace paddle::python {

UpdaterBinding::UpdaterBinding(MachineBinding& machine, std::span<const char> config)
    : session_(options(), parseConfig(config), &machine.session()),
      updater_(session_.config().opt_config(), session_.parameters(), session_.workers()) {
  LOG_IF(WARNING, session_.config().opt_config().micro_batch_size() > 0)
      << "micro_batch_size has no effect on a ParameterUpdater; call forwardBackward for each part "
         "of a batch, and then finishBatch once";
  machine.expectWrites();
}

void UpdaterBinding::update(MachineBinding& machine, int64_t batchSize, int pass) {
  if (isApplied_) fail("the averaged parameters are in place; call restore() before training on");
  updater_.update(machine.gradients().take(), batchSize, pass);
  if (const auto found = updater_.divergence())
    failDiverged(fmt::format("in pass {}", pass), found->what());
}

void UpdaterBinding::apply() {
  updater_.apply();
  isApplied_ = updater_.averages();
}

void UpdaterBinding::restore() {
  updater_.restore();
  isApplied_ = false;
}

}  // namespace paddle::python
