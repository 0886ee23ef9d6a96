#pragma once

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// One input of a batch, as a caller gave it. None of its offsets is to be trusted, and its
/// `firstSubSequences` are not filled in.
struct InputSlot {
  HostTensor column;
  int64_t frameHeight = 0;  // Of an image; 0 if it is not given.
  int64_t frameWidth = 0;
};

/// A batch, with the types that a model has to be compiled for.
struct Feed {
  std::vector<TensorType> slots;
  Batch batch;
  /// The samples, if no source has checked their numbers.
  std::shared_ptr<const SampleBlock> unchecked;
};

/// Refuses slots that are not one for each input of the model, or that do not fit together.
Feed makeFeed(const ModelConfig& model, std::vector<InputSlot> slots);

}  // namespace paddle
