#pragma once

#include "paddle/api/swig/Machine.h"
#include "paddle/optimizer/SgdThreadUpdater.h"

namespace paddle::python {

/// py_paddle's ParameterUpdater, once it has its machine.
class Updater {
 public:
  /// From a TrainerConfig, of which it needs only the optimization.
  Updater(Machine& machine, std::span<const char> config);

  /// Steps by the machine's gradients, and clears them.
  void update(Machine& machine, int64_t batchSize, int pass);
  void finishPass() { updater_.finishPass(); }
  void catchUp() { updater_.catchUp(); }
  void apply();
  void restore();

 private:
  Session session_;  // Keeps the parameters, whichever Python lets go of first.
  SgdThreadUpdater updater_;
  bool isApplied_ = false;
};

/// Refuses if an update has left a value that is not finite.
void requireFinite(SgdThreadUpdater& updater, int pass);

}  // namespace paddle::python
