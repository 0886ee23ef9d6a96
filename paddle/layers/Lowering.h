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
  bool placesLayers = false;  // Those that ask for the host run there.
  bool carriesState = false;  // From batch to batch, in the layers outside groups that have one.
  bool logErrorClipping = false;
  bool logLayerStatistics = false;
  std::string scoringLibrary;  // For beam searches. Empty if there is none.
};

/// Whether --parallel_nn keeps the layer on the CPU. Any other `device`, or none, is the thread's
/// GPU.
inline bool runsOnHost(const LayerConfig& layer) {
  return layer.has_device() && layer.device() < 0;
}

/// Turns a model's layers into ops, and refuses whatever does not fit together.
class Lowering {
 public:
  /// `slots` are in the order of the model's inputs.
  Lowering(const ModelConfig& model, const Parameters& parameters, std::span<const Type> slots,
           LoweringOptions options);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  const LoweringOptions& options() const { return options_; }
  const ModelConfig& model() const { return model_; }
  /// The one that is being built: the model's, or that of the step of a group.
  Graph& graph() { return *graph_; }
  bool isInGroup() const { return graph_ != &root_; }
  /// Lowers the layers of a group into the graph of its step. Its agents must be defined.
  void addStep(const SubModelConfig& group, Graph& step);
  /// Gives a layer its value, or with none makes it unknown again.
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
  std::span<const Type> slots_;
  const Parameters& parameters_;
  LoweringOptions options_;
  Graph root_;
  Graph* graph_ = &root_;
  std::map<std::string, const LayerConfig*> configs_;
  std::map<std::string, Value> outputs_;
  std::map<std::string, int> parameterIndices_;
};

}  // namespace paddle
