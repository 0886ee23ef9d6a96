#pragma once

#include <map>
#include <span>
#include <string>

#include "paddle/graph/Plan.h"
#include "paddle/parameter/Parameter.h"
#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

struct LoweringOptions {
  Mode mode = Mode::kTrain;
  bool placesLayers = false;  // Those that ask for the host run there.
  bool logErrorClipping = false;
  bool logLayerStatistics = false;
};

/// Turns a model's layers into ops, and refuses whatever does not fit together.
class Lowering {
 public:
  /// `slots` are in the order of the model's inputs.
  Lowering(const ModelConfig& model, const Parameters& parameters, std::span<const Type> slots,
           LoweringOptions options);
  Lowering(const Lowering&) = delete;
  Lowering& operator=(const Lowering&) = delete;

  const LoweringOptions& options() const { return options_; }
  Graph& graph() { return graph_; }

  /// The output of a layer that has been lowered.
  Value layer(const std::string& name) const;
  /// Such as "data layer 'words'".
  std::string describeLayer(const std::string& name) const;

  const Parameter& parameter(const std::string& name) const;
  Value parameterValue(const std::string& name);

 private:
  void addDataLayer(const LayerConfig& config, const ModelConfig& model,
                    std::span<const Type> slots);
  void addLayer(const LayerConfig& config, const ModelConfig& model);

  const Parameters& parameters_;
  LoweringOptions options_;
  Graph graph_;
  std::map<std::string, const LayerConfig*> configs_;
  std::map<std::string, Value> outputs_;
  std::map<std::string, int> parameterIndices_;
};

}  // namespace paddle
