#pragma once

#include "paddle/trainer/callbacks/Callback.h"

namespace paddle {

/// Logs the dots and the `Batch=`, `Pass=` and `Test` lines. Users' scripts parse them, so their
/// text is exactly v1's.
class ProgressLogger : public Callback {
 public:
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
  void onPassEnd(Trainer& trainer, const PassEnd& end) override;
  void onTestEnd(Trainer& trainer, const TestEnd& end) override;
  void onInterrupt(Trainer& /*trainer*/) override { endDots(); }
  void onError(Trainer& /*trainer*/, const Error& /*error*/) override { endDots(); }

 private:
  /// Ends a line of dots, so that the next message starts on a line of its own.
  void endDots();

  bool hasDots_ = false;
};

}  // namespace paddle
