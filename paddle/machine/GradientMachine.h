#pragma once

#include "paddle/machine/EvalResults.h"
#include "paddle/machine/MachinePeers.h"
#include "paddle/machine/Replica.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// With a copy on each GPU. If the workers have hosts too, a parameter stays there if the first
/// layer that uses it does. Of a table that `shards` names, only that shard is held.
Parameters makeParameters(const ModelConfig& model, const Workers& workers,
                          const std::map<std::string, Partition>& shards = {});

/// Runs a model on batches, each thread on its slice of the samples. A machine is compiled for one
/// mode and one list of slot types; several can share the same parameters and workers.
class GradientMachine {
 public:
  /// The model, the parameters and the workers must outlive the machine.
  GradientMachine(const ModelConfig& model, const Parameters& parameters,
                  std::span<const Type> slots, Workers& workers, const MachineOptions& options);
  GradientMachine(const GradientMachine&) = delete;
  GradientMachine& operator=(const GradientMachine&) = delete;

  const Program& program() const { return program_; }
  /// From now on the gradients and the scores are those of all ranks, which must make the same
  /// calls.
  void setPeers(std::unique_ptr<MachinePeers> peers);

  /// Both add to the scores, and `key` seeds the random layers. The first returns `takeCost()`; the
  /// second does not wait for a GPU.
  double forward(const Batch& batch, RandomKey key);
  void forwardBackward(const Batch& batch, RandomKey key);
  /// A `forward` of a batch that has had one: it prints nothing, and moves no moving average.
  void recompute(const Batch& batch, RandomKey key) { run(batch, key, false); }
  /// After `forward` or `recompute` in training mode, and only once.
  void backward();
  /// The cost of the batches since the last call.
  double takeCost();

  /// Each thread's share of the gradient of the last `forwardBackward`.
  std::span<const Gradients> gradients() const { return gradients_; }

  /// The outputs of the last batch: for each slice that is not empty, a column for each output.
  std::vector<std::vector<Column>> outputs() const;

  /// A pinned value of the last batch, from each slice that is not empty.
  std::vector<Column> download(ValueId value) const;

  /// The scores since the last call.
  EvalResults takeResults();
  /// The evaluators' texts, each followed by a space.
  std::string report(const EvalResults& scores) const;

  /// From now on each thread charges its work to its profile. An empty list ends that.
  void setProfiles(std::span<Profile> profiles);

  /// Runs the batch again, one op at a time, and describes the first layer that gives a value that
  /// is not finite. Empty if there is none.
  std::string firstNonFiniteLayer(const Batch& batch, RandomKey key) const;

  /// For each parameter, a layer that deliberately gives it something other than the derivative on
  /// this batch. Empty where there is none.
  std::vector<std::string> inexactGradients(const Batch& batch, RandomKey key) const;

 private:
  struct WeightGemm {
    size_t parameter;
    Range parts;  // In `gemmParts_`.
    OutputView dw;
  };

  /// A machine that has run the batch one op at a time, and has kept every value.
  std::unique_ptr<GradientMachine> plainRun(const Batch& batch, RandomKey key) const;
  void run(const Batch& batch, RandomKey key, bool withBackward);
  void setGemmReplicas(int count);
  /// Runs the weight-gradient GEMMs that the replicas have deferred, one for each weight, into the
  /// first replica's dense gradients. Each thread computes the rows that it will then update, so
  /// the gradient exists once and never moves between cores.
  void runDeferredGemms();
  /// Does what the slices must do one after the other.
  void conclude() const;

  const ModelConfig& model_;
  const Parameters& parameters_;
  Workers& workers_;
  MachineOptions options_;
  Program program_;
  std::vector<std::unique_ptr<Replica>> replicas_;
  std::vector<Gradients> gradients_;
  std::vector<WeightGemm> gemms_;
  std::vector<GradientFactors> gemmParts_;
  std::vector<DeferredGemm> gemmWorkspaces_;  // For each thread.
  std::span<Profile> profiles_;
  EvalResults scores_;
  std::unique_ptr<MachinePeers> peers_;  // Null on one machine.
};

}  // namespace paddle
