#pragma once

#include "paddle/base/Files.h"
#include "paddle/data/OpenDataLoader.h"

namespace paddle {

/// Takes each sample of the file as far as a trainer thread's columns.
inline void readPass(const TrainerConfig& config, LoaderMode purpose = LoaderMode::kTraining) {
  DataLoader source = openDataLoader(config, purpose, nullptr);
  const std::vector<Type> slots = source.slots();
  source.startPass({});
  for (Batch batch; source.next(batch);) {
    for (int slot = 0; slot < std::ssize(slots); ++slot) {
      Column column{.type = slots[slot]};
      gather(batch.samples, slot, column);
    }
  }
}

inline TrainerConfig reading(const Path& path, TrainerConfig config) {
  config.mutable_data_config()->add_file_entries(path);
  return config;
}

}  // namespace paddle
