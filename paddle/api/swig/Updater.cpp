#include "paddle/api/swig/Updater.h"

#include "paddle/api/swig/Settings.h"
#include "paddle/trainer/Divergence.h"

namespace paddle::python {

Updater::Updater(Machine& machine, std::span<const char> config)
    : session_(options(), parseConfig(config), &machine.session()),
      updater_(session_.config().opt_config(), session_.parameters(), session_.workers()) {}

void Updater::update(Machine& machine, int64_t batchSize, int pass) {
  if (isApplied_) fail("the averaged parameters are in place; call restore() before training on");
  updater_.update(machine.gradients().take(), batchSize, pass);
  requireFinite(updater_, pass);
}

void Updater::apply() {
  updater_.apply();
  isApplied_ = updater_.averages();
}

void Updater::restore() {
  updater_.restore();
  isApplied_ = false;
}

void requireFinite(SgdThreadUpdater& updater, int pass) {
  if (const auto found = updater.divergence()) {
    failDiverged(fmt::format("in pass {}", pass), found->what());
  }
}

}  // namespace paddle::python
