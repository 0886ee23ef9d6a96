#pragma once

#include "paddle/checkpoint/Checkpoint.h"
#include "paddle/optimizer/SgdThreadUpdater.h"

namespace paddle {

/// Carries a run's parameters and optimizer state over to a new one, for --continue_from. A
/// parameter that has a row or a column for each id grows with the classes or the vocabulary.
class Continuation {
 public:
  /// Both must outlive it. Fails if a parameter has changed its shape in any other way.
  Continuation(const Checkpoint& checkpoint, const TrainerConfig& config);

  bool hasGrown(const Parameter& parameter) const { return grown_.contains(parameter.name()); }
  /// Loads a parameter that has grown. Its new elements keep their values.
  void loadGrown(Parameter& parameter) const;
  /// Gives the updater the saved state. Its schedule and its average begin anew.
  void resume(SgdThreadUpdater& updater, Parameters& parameters) const;

 private:
  std::string grownArrays(UpdaterState& state, File& file, const Parameters& parameters) const;
  void initializeNewIds(Parameter& parameter) const;

  const Checkpoint& checkpoint_;
  const TrainerConfig& config_;
  TableSchema savedSchema_;
  std::map<std::string, ParameterConfig> grown_;  // As they were saved.
};

/// The table inputs that a layer multiplies by this parameter, so that each id has a row of it.
std::vector<const InputSchema*> columnsBehind(const ParameterConfig& parameter,
                                              const TrainerConfig& config);

}  // namespace paddle
