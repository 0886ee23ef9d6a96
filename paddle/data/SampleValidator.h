#pragma once

#include <string>
#include <vector>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// Rejects samples that would break the kernels: values that are not finite, and ids that are out
/// of range for a layer that reads them. The error names the file, the sample and the slot.
struct SampleValidator {
  std::vector<std::string> entries;
  std::vector<std::string> slotNames;
  std::vector<std::vector<IdLimit>> idLimits;  // For each slot. May be left empty.
  bool allowsUnseenClass = false;              // Accept kUnseenClass, which only test data has.

  void operator()(const SampleBlock& block) const;
};

}  // namespace paddle
