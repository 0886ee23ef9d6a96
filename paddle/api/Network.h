#pragma once

#include <functional>
#include <set>

#include "paddle/api/Feed.h"
#include "paddle/api/LayerOutput.h"
#include "paddle/data/SampleValidator.h"
#include "paddle/machine/GradientMachine.h"

namespace paddle {

/// A model for a caller that supplies one batch at a time, and then reads layers by name. It is
/// compiled just in time, for each mode and each list of slot types that the batches have.
///
/// Pinning a layer keeps its output readable, but prevents fusion and buffer reuse. So only the
/// model's outputs are pinned at first. When another layer is first read, the model is compiled
/// again with that layer pinned, and the last batch is recomputed with the same random key.
class Network {
 public:
  /// The parameters and the workers must outlive it. The mode in `options` is not used.
  Network(ModelConfig model, const Parameters& parameters, Workers& workers,
          MachineOptions options);

  const ModelConfig& model() const { return model_; }
  /// The machine lives as long as the network.
  GradientMachine& machineFor(const std::vector<TensorType>& slots, Mode mode);

  /// `key` seeds the random layers.
  void forward(Feed feed, Mode mode, RandomKey key);
  /// For the last batch. Returns each replica's gradients, which are valid until the next call.
  std::span<const Gradients> backward();
  /// Like `forward`, but `step` runs the machine on the feed's batch with `key`, and the metrics
  /// stay in the machine.
  void run(Feed feed, Mode mode, RandomKey key, const std::function<void(GradientMachine&)>& step);

  /// Checks the samples now, which `forward` and `run` otherwise do.
  void validate(Feed& feed, Mode mode);
  /// Makes a batch that another network has just run the last one. It is recomputed only if it is
  /// read. `expectParameterChanges` must then be called anew.
  void adopt(Feed feed, Mode mode, RandomKey key);

  bool hasBatch() const { return last_.has_value(); }
  void releaseBatch() { last_.reset(); }
  /// The machine that ran the last batch.
  GradientMachine& lastMachine();
  /// The cost and metrics of the last `forward`.
  const EvalResults& lastResults();
  /// A layer's output in the last batch. A maxid layer gives `topK` ids for each row, and by
  /// default its `beam_size`.
  LayerOutput output(const std::string& layer, int topK = 0);

  /// Evaluators take time in every batch, and are left out until this is called.
  void enableEvaluators() { features_.evaluators = true; }
  /// Call it before the parameters change under a batch whose layers may still be read. From then
  /// on each batch keeps whichever is smaller: a copy of the parameters, or every layer's output.
  void expectParameterChanges();

  /// Resets the recurrent state that layers carry between batches. Returns whether there is any.
  bool forgetState();

 private:
  /// What a machine is compiled with, beyond the model's outputs.
  struct Features {
    std::set<std::string> pinnedLayers;
    bool pinsAllLayers = false;
    bool evaluators = false;

    auto operator<=>(const Features&) const = default;
  };
  struct Compiled {
    std::unique_ptr<GradientMachine> machine;
    SampleValidator validator;
  };
  struct Run {
    Feed feed;
    Mode mode;
    RandomKey key;
    GradientMachine* machine = nullptr;  // Null for an adopted batch that has not been recomputed.
    EvalResults results;
    bool hasRunBackward = false;
    bool isAdopted = false;
  };

  Compiled& compiledFor(const std::vector<TensorType>& slots, Mode mode);
  const LayerConfig& findLayer(const std::string& name) const;
  bool isPinned(const std::string& name) const;
  PinnedLayer pinnedLayer(const std::string& name);
  void prepareForParameterChanges(const Batch& batch);
  Run& lastRun();
  void recompute();
  void recomputeIfOutdated();

  ModelConfig model_;
  ModelConfig withoutEvaluators_;
  const Parameters& parameters_;
  Workers& workers_;
  MachineOptions options_;
  Features features_;
  std::map<std::tuple<std::vector<TensorType>, Mode, Features>, Compiled> compiled_;
  std::optional<Run> last_;
  bool expectsChanges_ = false;
  std::vector<std::vector<float>> savedValues_;  // The parameters in the last batch, or empty.
  ForkDetector fork_;
};

}  // namespace paddle
