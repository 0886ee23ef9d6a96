#pragma once

#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// The model as --prev_batch_state runs it: its layers outside recurrent groups are marked to carry
/// their state from batch to batch, if they have one.
ModelConfig withCarriedState(ModelConfig model);

bool carriesState(const LayerConfig& layer);

}  // namespace paddle
