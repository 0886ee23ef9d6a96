#pragma once

#include <functional>

#include "paddle/trainer/Session.h"

namespace paddle {

/// Runs the test source through the model in test mode, with the parameters as they stand.
class Tester {
 public:
  Tester(Session& session, LoaderMode purpose);

  GradientMachine& machine() { return *machine_; }
  DataLoader& source() { return source_; }
  const std::string& listName() const { return source_.name(); }

  /// One whole pass. `afterBatch` gets each batch's number and the scores so far.
  EvalResults run(const std::function<void(int64_t, const EvalResults&)>& afterBatch = nullptr);

 private:
  Session& session_;
  Period period_;
  DataLoader source_;
  std::unique_ptr<GradientMachine> machine_;
};

/// Refuses a batch whose cost is not finite, naming the first layer at fault. `when` says which
/// batch it is, and `key` is the one it was run with.
[[noreturn]] void failDiverged(const std::string& when, const GradientMachine& machine,
                               const Batch& batch, RandomKey key);

}  // namespace paddle
