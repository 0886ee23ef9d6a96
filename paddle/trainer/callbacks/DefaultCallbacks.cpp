#include "paddle/trainer/callbacks/DefaultCallbacks.h"

#include "paddle/trainer/callbacks/AverageEvaluation.h"
#include "paddle/trainer/callbacks/ModelCheckpoint.h"
#include "paddle/trainer/callbacks/ParameterLogger.h"
#include "paddle/trainer/callbacks/ProgressLogger.h"

namespace paddle {
namespace {

template <class T, class... Arguments>
T& addCallback(Callbacks& callbacks, Arguments&&... arguments) {
  callbacks.push_back(std::make_unique<T>(std::forward<Arguments>(arguments)...));
  return static_cast<T&>(*callbacks.back());
}

}  // namespace

Callbacks loggingCallbacks() {
  Callbacks callbacks;
  addCallback<ParameterLogger>(callbacks);
  addCallback<ProgressLogger>(callbacks);
  return callbacks;
}

Callbacks defaultCallbacks(Session& session, LockSaveDir lock) {
  const Options& options = session.options();
  Callbacks callbacks = loggingCallbacks();
  const auto& metrics = addCallback<MetricsLogger>(callbacks);
  if (options.testing.averagePeriod > 0) addCallback<AverageEvaluation>(callbacks);
  auto& test = addCallback<PeriodicTest>(callbacks);
  const EarlyStopping* earlyStopping =
      options.stopping.tracksBestPass() ? &addCallback<EarlyStopping>(callbacks, test) : nullptr;
  auto& checkpoint = addCallback<ModelCheckpoint>(callbacks, test, earlyStopping, metrics);
  if (lock == LockSaveDir::kNow) checkpoint.lockSaveDir(session);
  return callbacks;
}

}  // namespace paddle
