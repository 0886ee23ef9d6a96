#pragma once

#include <span>
#include <vector>

#include "paddle/tensor/DeviceArray.h"

namespace paddle {

using TokenIds = std::vector<int32_t>;

/// A sequence of the next step: one of the last step's, and one more token.
struct Extension {
  int32_t parent = 0;
  int32_t id = 0;
};

/// The key-value cache: the keys and values of all steps so far, for each sequence being generated.
///
/// A sequence has a slot, which is the same range of rows in each cached tensor, and each prompt
/// has a fixed number of slots. A sequence stays in its parent's slot. Only where a beam forks are
/// rows copied, and only those in which the two slots differ.
class KvCache {
 public:
  struct Sequence {
    int32_t prompt = 0;  // Its index in the batch.
    int32_t slot = 0;
    Range newSteps;  // The positions that this step computes.
  };

  explicit KvCache(Device& device) : device_(device) {}

  /// Adds the keys or the values of one attention layer, and returns their index.
  int addTensor(int64_t width);

  /// Begins the first step, which has a sequence for each prompt.
  void start(std::span<const TokenIds> prompts, int slotsPerPrompt);
  /// Begins a later step. Sequences that nothing extends are dropped.
  void extend(std::span<const Extension> extensions);

  int64_t promptCount() const { return std::ssize(slots_) / slotsPerPrompt_; }
  std::span<const Sequence> sequences() const { return sequences_; }
  /// The rows of all its steps, the new ones included.
  Range rowsOf(const Sequence& sequence) const;
  /// Stores the new steps of all sequences, which `rows` has end to end. Returns the whole tensor.
  ConstMatrix append(int tensor, const ConstMatrix& rows);

 private:
  struct Slot {
    int64_t promptLength = 0;
    int64_t firstRow = 0;
    TokenIds ids;  // Those whose rows it holds.
  };
  struct Cached {
    int64_t width;
    DeviceArray<float> array;
  };

  /// Gives each slot rows for its prompt and `room` more tokens.
  void layOut(int64_t room);
  void grow();
  void copySlot(const Slot& from, Slot& to);
  void copyRows(const float* from, float* to, int64_t rows, int64_t width);

  Device& device_;
  std::vector<Cached> tensors_;
  std::vector<Slot> slots_;
  std::vector<Sequence> sequences_;
  int slotsPerPrompt_ = 1;
  int64_t generated_ = 0;
  int64_t room_ = 0;
  int64_t rows_ = 0;
};

}  // namespace paddle
