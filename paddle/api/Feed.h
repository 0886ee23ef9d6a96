#pragma once

#include "paddle/proto/ModelConfig.pb.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// One input of a batch, as a caller gave it. Its offsets have not been validated, and its
/// `firstSubSequences` are not filled in.
struct InputSlot {
  HostTensor column;
  int64_t frameHeight = 0;  // Of an image; 0 if it is not given.
  int64_t frameWidth = 0;
};

/// A batch, with the slot types that the model must be compiled for.
struct Feed {
  std::vector<TensorType> slots;
  Batch batch;
  /// The samples, unless a data loader has validated them already.
  std::shared_ptr<const SampleBlock> unchecked;
};

/// Fails unless there is a slot for each input of the model, with valid offsets and the same number
/// of samples.
Feed makeFeed(const ModelConfig& model, std::vector<InputSlot> slots);

}  // namespace paddle
