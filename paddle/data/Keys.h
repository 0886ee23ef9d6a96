#pragma once

#include <string>

#include "paddle/tensor/Batch.h"

namespace paddle {

/// The blocks of a source that was asked for a key: a text that tells whose a prediction is.
struct KeyedBlock : SampleBlock {
  std::vector<std::string> keys;
};

/// Only for a sample of such a source.
inline const std::string& keyOf(const Sample& sample) {
  return static_cast<const KeyedBlock&>(*sample.block).keys[sample.index];
}

}  // namespace paddle
