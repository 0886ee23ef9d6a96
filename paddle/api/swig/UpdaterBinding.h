#pragma once

#include "paddle/api/swig/MachineBinding.h"
#include "paddle/optimizer/SgdThreadUpdater.h"

namespace paddle::python {

/// The C++ side of py_paddle's ParameterUpdater.
class UpdaterBinding {
 public:
  /// From a serialized TrainerConfig, of which it needs only the optimizer's settings.
  UpdaterBinding(MachineBinding& machine, std::span<const char> config);

  /// Applies the machine's accumulated gradients, and clears them.
  void update(MachineBinding& machine, int64_t batchSize, int pass);
  void finishPass() { updater_.finishPass(); }
  void catchUp() { updater_.catchUp(); }
  void apply();
  void restore();

 private:
  Session session_;  // Keeps the parameters alive if Python drops the machine first.
  SgdThreadUpdater updater_;
  bool isApplied_ = false;
};

}  // namespace paddle::python
