#pragma once

#include "paddle/api/Feed.h"
#include "paddle/api/LayerOutput.h"
#include "paddle/data/SampleValidator.h"
#include "paddle/machine/GradientMachine.h"

namespace paddle {

/// A model for a caller that hands in one batch at a time. Only a batch tells the types of the
/// slots, so the model is compiled when one of new types arrives. It remembers the last batch.
class Network {
 public:
  /// What costs time in every batch, and so is compiled in only once it is wanted.
  struct Extras {
    bool everyLayer = false;  // Not only the outputs can be read.
    bool evaluators = false;

    auto operator<=>(const Extras&) const = default;
  };

  /// The parameters and the workers must outlive it. The mode in `options` is not used.
  Network(ModelConfig model, const Parameters& parameters, Workers& workers, MachineOptions options,
          Extras extras);

  const ModelConfig& model() const { return model_; }
  /// Stays for as long as the network does.
  GradientMachine& machineFor(const std::vector<TensorType>& slots, Mode mode);

  /// Returns the cost. `key` seeds the random layers.
  double forward(Feed feed, Mode mode, RandomKey key);
  /// Of the last batch. Returns each thread's gradients, which last until the next call.
  std::span<const Gradients> backward();
  /// The one that ran the last batch.
  GradientMachine& lastMachine();

  /// From the next batch on.
  void wantEvaluators() { extras_.evaluators = true; }
  /// Runs the last batch again, if it ran without something that is wanted now. Returns whether so.
  bool refresh();

  /// Of the last batch. A maxid layer gives `best` ids for each row; by default its `beam_size`.
  LayerOutput output(const std::string& layer, int best = 0);

  /// Returns whether any layer carries state from batch to batch.
  bool forgetState();

 private:
  struct Compiled {
    std::unique_ptr<GradientMachine> machine;
    SampleValidator check;
  };
  struct Run {
    Feed feed;
    Mode mode;
    RandomKey key;
    GradientMachine* machine;
    bool wentBackward = false;
  };

  Compiled& compiledFor(const std::vector<TensorType>& slots, Mode mode);
  const LayerConfig& layerCalled(const std::string& name) const;
  const PinnedLayer& pinnedLayer(const std::string& name);
  Run& lastRun();
  void repeat();

  ModelConfig model_;
  ModelConfig withoutEvaluators_;
  const Parameters& parameters_;
  Workers& workers_;
  MachineOptions options_;
  Extras extras_;
  std::map<std::tuple<std::vector<TensorType>, Mode, Extras>, Compiled> compiled_;
  std::optional<Run> last_;
  ForkDetector fork_;
};

}  // namespace paddle
