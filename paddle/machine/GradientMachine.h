#pragma once

#include "paddle/machine/MultiGpuReducer.h"
#include "paddle/machine/Replica.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// Allocates the model's parameters, with a copy on each GPU. If the workers also have CPU devices,
/// a parameter is on the host if the first layer that uses it is. Of a parameter in `shards`, only
/// that shard is allocated.
Parameters makeParameters(const ModelConfig& model, const Workers& workers,
                          const std::map<std::string, Partition>& shards = {});

/// What a machine needs from the other ranks in distributed training. All calls are collective.
class MachinePeers {
 public:
  virtual ~MachinePeers() = default;

  /// Fills in `Parameter::fetched` for each sharded parameter.
  virtual void fetchRows(const Batch& batch) = 0;

  /// The hooks for that replica's backward pass.
  virtual GradReadyHooks gradReadyHooks(int worker, const Gradients& gradients) = 0;

  /// Changes the replicas' gradients so that their sum is that over all ranks.
  virtual void allReduceGradients(std::span<Gradients> replicas) = 0;
  virtual EvalResults allReduceResults(const EvalResults& own) const = 0;
};

/// Runs a model on batches, data-parallel: each worker has a replica, which takes a contiguous part
/// of the samples. A machine is compiled for one mode and one list of slot types. Several machines
/// can share the same parameters and workers.
class GradientMachine {
 public:
  /// The model, the parameters and the workers must outlive the machine.
  GradientMachine(const ModelConfig& model, const Parameters& parameters,
                  std::span<const TensorType> slots, Workers& workers,
                  const MachineOptions& options);
  GradientMachine(const GradientMachine&) = delete;
  GradientMachine& operator=(const GradientMachine&) = delete;

  const Program& program() const { return program_; }
  /// Makes the gradients and results those of all ranks, which must then make the same calls.
  void setPeers(std::unique_ptr<MachinePeers> peers);

  /// Both add to the results, and `key` seeds the random layers. `forward` returns `takeCost()`.
  /// `forwardBackward` does not wait for a GPU. It runs the batch in micro-batches, if the options
  /// ask for those, and accumulates their gradients.
  double forward(const Batch& batch, RandomKey key);
  void forwardBackward(const Batch& batch, RandomKey key);
  /// As `forward`, but in micro-batches. Only the cost and the results may be used afterwards.
  double forwardInParts(const Batch& batch, RandomKey key);
  /// Runs a batch forward again, without side effects: it prints nothing and updates no moving
  /// average.
  void recompute(const Batch& batch, RandomKey key);
  /// May be called once after `forward` or `recompute`, in training mode.
  void backward();
  /// The cost of the batches since the last call.
  double takeCost();

  /// Each replica's gradients from the last backward pass. The batch's gradient is their sum.
  std::span<const Gradients> gradients() const { return gradients_; }

  /// The outputs of the last batch: for each replica that had samples, one tensor per output.
  std::vector<std::vector<HostTensor>> outputs() const;

  /// Whether the last batch ran as several micro-batches.
  bool ranInParts() const { return ranInParts_; }
  /// A pinned value of the last batch, from each replica that had samples. If it `ranInParts`, that
  /// must be one of the model's outputs.
  std::vector<HostTensor> download(ValueId value) const;

  /// The cost and the evaluators' states since the last call.
  EvalResults takeResults();
  /// The evaluators' texts, each followed by a space.
  std::string report(const EvalResults& results) const;

  /// Gives each replica a profile to record in. An empty list turns that off.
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

  /// An unoptimized machine that has run those samples forward, and so has kept every value.
  std::unique_ptr<GradientMachine> unoptimizedRun(const Batch& batch, MicroBatch part,
                                                  RandomKey key) const;
  void startBatch(const Batch& batch);
  void run(const Batch& batch, MicroBatch part, RandomKey key, bool withBackward);
  void runInParts(const Batch& batch, RandomKey key, bool withBackward);
  /// Copies the pinned outputs of a micro-batch, before the next overwrites them.
  void keepOutputs();
  std::vector<HostTensor> downloadFromReplicas(ValueId value) const;
  GradReadyHooks gradReadyHooks(int worker);
  void setGemmReplicas(int count);
  /// Runs the weight-gradient GEMMs that the replicas have deferred, one for each weight, into the
  /// first replica's dense gradients. Each thread computes the rows that it will then update, so
  /// the gradient exists once and never moves between cores.
  void runDeferredGemms();
  /// Applies the replicas' side effects in order: evaluators' output and moving averages.
  void applySideEffects() const;

  const ModelConfig& model_;
  const Parameters& parameters_;
  Workers& workers_;
  MachineOptions options_;
  Program program_;
  std::vector<std::unique_ptr<Replica>> replicas_;
  std::vector<Gradients> gradients_;
  std::vector<WeightGemm> gemms_;
  std::vector<GradientFactors> gemmParts_;
  std::vector<DeferredGemm> gemmWorkspaces_;  // For each worker.
  std::span<Profile> profiles_;
  EvalResults results_;
  bool ranInParts_ = false;
  std::map<ValueId, std::vector<HostTensor>> keptOutputs_;
  std::unique_ptr<MachinePeers> peers_;       // Null with a single rank.
  std::unique_ptr<MultiGpuReducer> reducer_;  // Only for several GPUs, without peers.
};

}  // namespace paddle
