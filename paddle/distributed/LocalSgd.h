#pragma once

#include "paddle/distributed/CollectiveFile.h"
#include "paddle/optimizer/SgdThreadUpdater.h"

namespace paddle {

/// Whether each rank updates its dense parameters by itself, and they synchronize only
/// periodically.
inline bool usesLocalSgd(const OptimizationConfig& config) {
  return config.num_batches_per_send_parameter() > 1;
}

/// Checks the settings of distributed training, and returns those for one rank's updater.
OptimizationConfig perRankConfig(OptimizationConfig config, Communicator communicator);

/// Local SGD with periodic averaging, and elastic averaging SGD (Zhang, Choromanska and LeCun,
/// 2015). Every `num_batches_per_send_parameter` batches the ranks synchronize their dense
/// parameters through a common center. The formulas are in doc/how-to/train-on-several-machines.md.
class LocalSgd {
 public:
  /// The center starts at the current values.
  LocalSgd(Communicator communicator, const OptimizationConfig& config, Parameters& parameters,
           SgdThreadUpdater& updater);

  /// `batches` counts those of the pass.
  void afterBatch(int64_t batches);
  void afterPass(int64_t batches);

  /// Adds each rank's own values and optimizer state to a resume file.
  void writeRanks(CollectiveFile& file) const;
  /// Sets the center to the current values, which have just been read from a resume file.
  void resumeCenter() { download(center_); }
  /// Reads this rank's part of what `writeRanks` wrote.
  void resumeRank(File& file);

 private:
  friend class CenterValues;

  void synchronize();
  void download(std::vector<float>& values) const;
  void upload(std::span<const float> values) const;

  Communicator communicator_;
  SgdThreadUpdater& updater_;
  int period_;
  bool isElastic_;
  float alpha_;
  std::vector<Parameter*> parameters_;
  // Each holds all of `parameters_`, flattened.
  std::vector<float> center_;
  std::vector<float> local_;
  std::vector<float> delta_;
};

/// Gives all ranks the same values for its lifetime: the center or, while the updater's averages
/// are applied, the mean of those over the ranks. Without local SGD it does nothing.
class CenterValues {
 public:
  explicit CenterValues(LocalSgd* localSgd);
  ~CenterValues() {
    if (localSgd_) localSgd_->upload(localSgd_->local_);
  }
  CenterValues(const CenterValues&) = delete;
  CenterValues& operator=(const CenterValues&) = delete;

 private:
  LocalSgd* localSgd_;
};

}  // namespace paddle
