#pragma once

#include <functional>

#include "paddle/trainer/Session.h"

namespace paddle {

/// The evaluation loop: runs the config's test data through the model in test mode.
class Tester {
 public:
  Tester(Session& session, LoaderMode mode);

  GradientMachine& machine() { return *machine_; }
  DataLoader& loader() { return loader_; }

  /// One pass with the current parameter values. `afterBatch` gets each batch's number, from 1, and
  /// the results so far.
  EvalResults run(const std::function<void(int64_t, const EvalResults&)>& afterBatch = nullptr);

 private:
  Session& session_;
  Period period_;
  DataLoader loader_;
  std::unique_ptr<GradientMachine> machine_;
};

}  // namespace paddle
