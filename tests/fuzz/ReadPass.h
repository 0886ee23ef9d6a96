#pragma once

#include "paddle/base/Files.h"
#include "paddle/data/OpenDataLoader.h"

namespace paddle {

/// Reads one pass, and gathers every batch as a replica would.
inline void readPass(const TrainerConfig& config, LoaderMode mode = LoaderMode::kTraining) {
  DataLoader loader = openDataLoader(config, mode, nullptr);
  const std::vector<TensorType> slots = loader.slots();
  loader.startPass({});
  for (Batch batch; loader.next(batch);) {
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      HostTensor column{.type = slots[slot]};
      gather(batch.samples, slot, column);
    }
  }
}

inline TrainerConfig reading(const Path& path, TrainerConfig config) {
  config.mutable_data_config()->add_file_entries(path);
  return config;
}

}  // namespace paddle
