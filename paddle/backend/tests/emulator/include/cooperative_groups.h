#pragma once

#include "paddle/backend/tests/emulator/Emulator.h"

namespace cooperative_groups {

struct grid_group {
  void sync() const { paddle::emulator::synchronizeGrid(); }
};

inline grid_group this_grid() { return {}; }

}  // namespace cooperative_groups
