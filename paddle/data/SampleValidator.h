#pragma once

#include <string>
#include <vector>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// Refuses samples whose numbers would make the kernels go wrong: values that are not finite, and
/// ids beyond what their readers can take. The message names the file, the sample and the slot.
struct SampleValidator {
  std::vector<std::string> entries;
  std::vector<std::string> slotNames;
  std::vector<std::vector<IdLimit>> idLimits;  // For each slot. May be left empty.
  bool allowsUnseenClass = false;  // Only a test table gives it, and only where it can be scored.

  void operator()(const SampleBlock& block) const;
};

}  // namespace paddle
