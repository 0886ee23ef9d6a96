#pragma once

#include <functional>

#include "paddle/data/DataLoader.h"
#include "paddle/data/PythonHost.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// Builds the data loader for the config's training or test data, with the reader for its type.
/// `python` is called only for a provider. With `peers` it loads this rank's shard.
DataLoader openDataLoader(const TrainerConfig& config, LoaderMode mode,
                          const std::function<PythonHost&()>& python,
                          std::unique_ptr<DataLoaderPeers> peers = nullptr, int threads = 1);

}  // namespace paddle
