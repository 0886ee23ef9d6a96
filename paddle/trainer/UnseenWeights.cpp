#include "paddle/trainer/UnseenWeights.h"

#include <map>
#include <set>

#include "paddle/data/tables/SeenIndices.h"

namespace paddle {
namespace {

/// The `as_sparse` data layers that are multiplied by these weights. None if they have another use.
std::set<std::string> sparseInputsOf(const Parameter& weights, const TrainerConfig& config) {
  const auto& declared = config.data_config().table().inputs();
  std::set<std::string> names;
  for (const LayerConfig& layer : config.model_config().layers()) {
    for (const LayerInputConfig& input : layer.inputs()) {
      if (input.input_parameter_name() != weights.name()) continue;
      const auto found = std::ranges::find(declared, input.input_layer_name(), &TableInput::layer);
      const bool multiplies = layer.type() == "fc" || input.proj_conf().type() == "fc";
      if (!multiplies || found == declared.end() || found->kind() != TableInput::SPARSE) return {};
      names.insert(found->layer());
    }
  }
  return names;
}

void clearUnseenRows(const std::vector<bool>& seen, Parameter& weights) {
  forEachChunk({0, weights.size()}, [&](Range chunk) {
    std::vector<float> values =
        toHost(weights.device(), weights.buffer(PARAMETER_VALUE) + chunk.begin, chunk.size());
    for (int64_t i = 0; i < chunk.size(); ++i) {
      if (!seen[weights.globalIndex(chunk.begin + i) / weights.width()]) values[i] = 0;
    }
    weights.setValues(values, chunk.begin);
  });
}

}  // namespace

void clearUnseenWeights(const TrainerConfig& config, Parameters& parameters) {
  std::map<std::string, std::vector<bool>> seenByLayer;
  for (Parameter& weights : parameters) {
    const ParameterConfig& own = weights.config();
    if (own.is_static() || own.has_initializer() || own.initial_std() == 0) continue;
    std::vector<bool> seen;
    for (const std::string& layer : sparseInputsOf(weights, config)) {
      if (!seenByLayer.contains(layer)) seenByLayer[layer] = seenIndices(config, layer);
      const std::vector<bool>& more = seenByLayer[layer];
      seen.resize(more.size());
      for (size_t row = 0; row < more.size(); ++row) seen[row] = seen[row] || more[row];
    }
    if (std::ssize(seen) == weights.globalRows()) clearUnseenRows(seen, weights);
  }
}

}  // namespace paddle
