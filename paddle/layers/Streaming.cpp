#include "paddle/layers/Streaming.h"

#include <set>

namespace paddle {
namespace {

constexpr const char* kMark = "prev_batch_state";

}  // namespace

ModelConfig withCarriedState(ModelConfig model) {
  std::set<std::string> inGroups;
  for (const SubModelConfig& group : model.sub_models()) {
    if (group.is_recurrent_layer_group())
      inGroups.insert(group.layer_names().begin(), group.layer_names().end());
  }
  for (LayerConfig& layer : *model.mutable_layers()) {
    if (!layer.has_user_arg() && !inGroups.contains(layer.name())) layer.set_user_arg(kMark);
  }
  return model;
}

bool carriesState(const LayerConfig& layer) { return layer.user_arg() == kMark; }

}  // namespace paddle
