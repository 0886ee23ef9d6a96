#pragma once

#include <map>
#include <string>

#include "paddle/base/Range.h"
#include "paddle/proto/ModelConfig.pb.h"

namespace paddle {

/// This rank's shard of each table that is to be spread over the ranks. Those are the ones with
/// sparse_remote_update whose rows can be told from the batch before it runs.
std::map<std::string, Partition> chooseShards(const ModelConfig& model, Partition rank);

}  // namespace paddle
