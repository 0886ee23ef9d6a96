#include "paddle/distributed/Sharding.h"

#include <fmt/format.h>
#include <glog/logging.h>

namespace paddle {
namespace {

bool looksUpRows(const LayerConfig& layer, const LayerInputConfig& input,
                 const ModelConfig& model) {
  const std::string& type = input.has_proj_conf() ? input.proj_conf().type() : layer.type();
  return (type == "fc" || type == "table") &&
         std::ranges::count(model.input_layer_names(), input.input_layer_name()) > 0;
}

/// Empty if nothing stands in the way.
std::string obstacleTo(const ParameterConfig& table, const ModelConfig& model, int ranks) {
  if (!table.update_hooks().empty()) return "it is pruned";
  if (table.dims().empty() || table.dims(0) < static_cast<uint64_t>(ranks))
    return "there are more ranks than rows";
  for (const LayerConfig& layer : model.layers()) {
    const auto readsOtherwise = [&](const LayerInputConfig& input) {
      return input.input_parameter_name() == table.name() && !looksUpRows(layer, input, model);
    };
    if (layer.bias_parameter_name() == table.name() ||
        std::ranges::any_of(layer.inputs(), readsOtherwise))
      return fmt::format("layer '{}' reads rows that no data layer names", layer.name());
  }
  return "";
}

}  // namespace

std::map<std::string, Partition> chooseShards(const ModelConfig& model, Partition rank) {
  std::map<std::string, Partition> shards;
  for (const ParameterConfig& table : model.parameters()) {
    if (rank.count == 1 || !table.sparse_remote_update()) continue;
    const std::string obstacle = obstacleTo(table, model, rank.count);
    if (obstacle.empty()) {
      shards[table.name()] = rank;
      LOG(INFO) << "The rows of parameter '" << table.name() << "' are spread over the ranks";
    } else {
      LOG(INFO) << "Every rank holds all of parameter '" << table.name() << "', since " << obstacle;
    }
  }
  return shards;
}

}  // namespace paddle
