#pragma once

#include "paddle/distributed/CollectiveFile.h"
#include "paddle/optimizer/SgdThreadUpdater.h"

namespace paddle {

/// Whether each rank updates its dense parameters by itself, and they meet only now and then.
inline bool usesLocalSgd(const OptimizationConfig& config) {
  return config.num_batches_per_send_parameter() > 1;
}

/// Checks the settings that concern the cluster, and returns what one rank's updater is to follow.
OptimizationConfig perRankConfig(OptimizationConfig config, Communicator communicator);

/// num_batches_per_send_parameter: the centre that the ranks' dense parameters are drawn to. The
/// rules are in doc/how-to/train-on-several-machines.md.
class LocalSgd {
 public:
  /// The centre starts at the values as they are.
  LocalSgd(Communicator communicator, const OptimizationConfig& config, Parameters& parameters,
           SgdThreadUpdater& updater);

  /// `batches` counts those of the pass.
  void afterBatch(int64_t batches);
  void afterPass(int64_t batches);

  /// Adds each rank's own values and optimizer state to a resume file.
  void writeRanks(CollectiveFile& file) const;
  /// Takes the values, which a resume file has just given, as the centre.
  void resumeCenter() { download(centre_); }
  /// Reads this rank's part of what `writeRanks` wrote.
  void resumeRank(File& file);

 private:
  friend class CenterValues;

  void meet();
  void download(std::vector<float>& values) const;
  void upload(std::span<const float> values) const;

  Communicator communicator_;
  SgdThreadUpdater& updater_;
  int period_;
  bool isElastic_;
  float alpha_;
  std::vector<Parameter*> parameters_;
  // Of all those parameters, end to end:
  std::vector<float> centre_;
  std::vector<float> own_;
  std::vector<float> pull_;
};

/// For as long as this exists, all ranks have the same values: the centre or, while the updater's
/// averages are in place, the mean of those over the ranks. Without local steps they have anyway.
class CenterValues {
 public:
  explicit CenterValues(LocalSgd* steps);
  ~CenterValues() {
    if (steps_) steps_->upload(steps_->own_);
  }
  CenterValues(const CenterValues&) = delete;
  CenterValues& operator=(const CenterValues&) = delete;

 private:
  LocalSgd* steps_;
};

}  // namespace paddle
