#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "paddle/graph/Plan.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

struct LoweringOptions {
  Mode mode = Mode::kTrain;
  bool placesLayers = false;  // --parallel_nn: layers for which `runsOnHost` holds run there.
  bool carriesState = false;  // --prev_batch_state, for the layers outside groups.
  bool logErrorClipping = false;
  bool logLayerStatistics = false;
  std::string scoringLibrary;  // The path of a ScoringLibrary for beam search, or empty.
};

/// Whether --parallel_nn puts the layer on the CPU. With any other `device`, or none, it runs on
/// the replica's GPU.
inline bool runsOnHost(const LayerConfig& layer) {
  return layer.has_device() && layer.device() < 0;
}

/// Lowers a ModelConfig to a graph of ops, layer by layer, and reports any mismatch of types or
/// shapes.
class Lowering {
 public:
  /// `slots` are in the order of the model's inputs.
  Lowering(const ModelConfig& model, const Parameters& parameters,
           std::span<const TensorType> slots, LoweringOptions options);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  const LoweringOptions& options() const { return options_; }
  const ModelConfig& model() const { return model_; }
  /// The graph that is being built: the model's, or that of a group's step.
  Graph& graph() { return *graph_; }
  bool isInGroup() const { return graph_ != &root_; }
  /// Lowers the layers of a group into the graph of its step. Its agents must be defined.
  void addStep(const SubModelConfig& group, Graph& step);
  /// Sets a layer's value, or removes it.
  void define(const std::string& name, std::optional<Value> value);
  const LayerConfig& config(const std::string& name) const;
  SourceLocation locationOf(const LayerConfig& config) const;

  bool hasValue(const std::string& name) const { return outputs_.contains(name); }
  /// The output of a layer that has been lowered.
  Value layer(const std::string& name) const;
  /// Such as "data layer 'words'".
  std::string describeLayer(const std::string& name) const;

  const Parameter& parameter(const std::string& name) const;
  Value parameterValue(const std::string& name);

 private:
  void add(const LayerConfig& config);
  void addDataLayer(const LayerConfig& config);
  void addLayer(const LayerConfig& config);

  const ModelConfig& model_;
  std::span<const TensorType> slots_;
  const Parameters& parameters_;
  LoweringOptions options_;
  Graph root_;
  Graph* graph_ = &root_;
  std::map<std::string, const LayerConfig*> configs_;
  std::map<std::string, Value> outputs_;
  std::map<std::string, int> parameterIndices_;
};

}  // namespace paddle
