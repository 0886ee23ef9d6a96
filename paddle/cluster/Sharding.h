#pragma once

#include <map>
#include <string>

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/utils/Range.h"

namespace paddle {

/// This rank's shard of each table that is to be spread over the ranks. Those are the ones with
/// sparse_remote_update whose rows can be told from the batch before it runs.
std::map<std::string, Share> chooseShards(const ModelConfig& model, Share rank);

}  // namespace paddle
