#pragma once

#include "paddle/optimizer/GradientParts.h"
#include "paddle/optimizer/ParameterOptimizer.h"

namespace paddle {

/// One thread's share of an update, on one device. A sparse table is updated as it is added. Dense
/// parameters are collected, so that they all take a single launch.
class alignas(64) FusedUpdate {
 public:
  FusedUpdate(Device& device, Partition share, size_t parameterCount);

  Device& device() const { return *device_; }
  /// Free for the caller to fill.
  GradientParts& spareParts() { return spareParts_; }

  /// `number` tells the parameters apart, and is below `parameterCount`.
  void add(const ParameterOptimizer& optimizer, size_t number, const GradientParts& gradient);
  void finish();

  /// For each parameter, the first batch that left a value or state that is not finite, or 0.
  std::span<const uint32_t> divergedAt();

 private:
  struct Table {
    Range terms;  // In `terms_`.
    Range rows;
    Matrix gradient;
  };

  void addDense(const ParameterOptimizer& optimizer, uint32_t* diverged,
                const GradientParts& gradient);
  void updateRows(const ParameterOptimizer& optimizer, uint32_t* diverged,
                  std::span<const SparseRowGrad> terms);

  Device* device_;
  Partition share_;
  GradientParts spareParts_;
  DeviceArray<uint32_t> diverged_;
  std::vector<uint32_t> divergedOnHost_;

  std::vector<DenseUpdate> dense_;
  std::vector<const float*> denseParts_;
  std::vector<Table> tables_;  // Under a dense rule: their gradients are to be cleared afterwards.
  std::vector<SparseRowGrad> terms_;

  DeviceArray<int32_t> mergedCount_;
  DeviceArray<int32_t> mergedRows_;
  DeviceArray<float> mergedSums_;
};

}  // namespace paddle
