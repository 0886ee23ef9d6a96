#pragma once

#include <functional>

#include "paddle/data/DataLoader.h"
#include "paddle/data/PythonHost.h"
#include "paddle/proto/TrainerConfig.pb.h"

namespace paddle {

/// The config's training or test source. `python` is called only if the source needs it. With
/// `peers` it gives this rank's share.
DataLoader openDataLoader(const TrainerConfig& config, LoaderMode mode,
                          const std::function<PythonHost&()>& python,
                          std::unique_ptr<DataLoaderPeers> peers = nullptr);

}  // namespace paddle
