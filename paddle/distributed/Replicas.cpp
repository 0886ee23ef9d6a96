#include "paddle/distributed/Replicas.h"

namespace paddle {
namespace {

void copyFromLeader(Cluster cluster, Parameter& parameter) {
  if (cluster.isAlone() || parameter.isSharded()) return;
  inPieces({0, parameter.size()}, [&](Range piece) {
    std::vector<float> values =
        toHost(parameter.device(), parameter.buffer(PARAMETER_VALUE) + piece.begin, piece.size());
    cluster.broadcast(std::span(values));
    if (!cluster.isRoot()) parameter.setValues(values, piece.begin);
  });
}

}  // namespace

void broadcastValues(Cluster cluster, Parameters& parameters) {
  for (Parameter& parameter : parameters) copyFromLeader(cluster, parameter);
}

void broadcastStatistics(Cluster cluster, const ModelConfig& model, Parameters& parameters) {
  for (const LayerConfig& layer : model.layers()) {
    if (!layer.type().ends_with("batch_norm")) continue;
    for (const LayerInputConfig& input : layer.inputs()) {
      const auto found =
          std::ranges::find(parameters, input.input_parameter_name(), &Parameter::name);
      if (found != parameters.end() && found->config().is_static()) copyFromLeader(cluster, *found);
    }
  }
}

}  // namespace paddle
