#pragma once

#include "paddle/optimizer/ParameterOptimizer.h"
#include "paddle/parameter/Gradient.h"

namespace paddle {

/// The summands of one parameter's gradient, in one device's memory and in replica order.
struct GradientParts {
  std::vector<const float*> dense;
  std::vector<SparseRowGrad> sparse;

  void clear() {
    dense.clear();
    sparse.clear();
  }

  void add(const Gradient& gradient) {
    if (gradient.dense()) dense.push_back(gradient.dense());
    if (gradient.sparse().count > 0) sparse.push_back(gradient.sparse());
  }
};

/// One thread's partition of an optimizer step, on one device. A parameter of which only some rows
/// change is updated when it is added. Dense parameters are collected, so that one kernel launch
/// updates them all.
class alignas(64) FusedUpdate {
 public:
  FusedUpdate(Device& device, Partition partition, size_t parameterCount);

  Device& device() const { return *device_; }
  /// Scratch space for the caller.
  GradientParts& scratchParts() { return scratchParts_; }

  /// `number` identifies the parameter, and is below `parameterCount`.
  void add(const ParameterOptimizer& optimizer, size_t number, const GradientParts& gradient);
  void finish();

  /// For each parameter, the first batch that left a value or state that is not finite, or 0.
  std::span<const uint32_t> divergedAt();

 private:
  /// Sparse rows that were scattered into a dense gradient, and must be zeroed after the update.
  struct ScatteredRows {
    Range parts;  // In `sparseParts_`.
    Range rows;
    Matrix gradient;
  };

  void addDense(const ParameterOptimizer& optimizer, uint32_t* diverged,
                const GradientParts& gradient);
  void updateRows(const ParameterOptimizer& optimizer, uint32_t* diverged,
                  std::span<const SparseRowGrad> parts);

  Device* device_;
  Partition partition_;
  GradientParts scratchParts_;
  DeviceArray<uint32_t> diverged_;
  std::vector<uint32_t> divergedOnHost_;

  std::vector<DenseUpdate> dense_;
  std::vector<const float*> denseParts_;
  std::vector<ScatteredRows> scattered_;
  std::vector<SparseRowGrad> sparseParts_;

  RowCoalescer coalescer_;
};

}  // namespace paddle
