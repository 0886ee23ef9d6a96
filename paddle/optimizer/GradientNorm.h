#pragma once

#include <functional>

#include "paddle/kernels/GradientNorm.h"
#include "paddle/optimizer/ExactSum.h"
#include "paddle/optimizer/FusedUpdate.h"
#include "paddle/tensor/Workers.h"

namespace paddle {

/// One thread's partition of the squared norm of some gradients, as a list of sums on its device.
/// The partitions together have the same sums, however many there are.
class SquaredNorm {
 public:
  SquaredNorm(Device& device, Partition partition);

  void clear() { count_ = 0; }
  void add(const Parameter& parameter, const GradientParts& gradient);
  /// Call it after the last `add`.
  void finish();

  /// In the device's memory.
  std::span<const double> sums() const { return {sums_.data(), static_cast<size_t>(count_)}; }
  /// Waits for the device.
  ExactSum total() const;

 private:
  void addRows(const Parameter& parameter, const GradientParts& gradient);
  /// Makes room for more sums, and returns the index of the first.
  int64_t extend(int64_t count);

  Device* device_;
  Partition partition_;
  DeviceArray<double> sums_;
  int64_t count_ = 0;
  std::vector<DenseSquares> dense_;
  std::vector<const float*> denseParts_;
  RowCoalescer coalescer_;
};

/// Clipping by the global norm: finds the factor by which the update multiplies every gradient.
///
/// If a GPU has all gradients, it computes the factor itself, and nothing waits for it. Otherwise
/// the host adds up the parts: those of its threads, of a GPU and of other ranks' shards.
class NormClipping {
 public:
  /// A collective call that returns the sum of every rank's number.
  using SumOverRanks = std::function<double(double)>;
  using Visit = std::function<void(const Parameter&, const GradientParts&)>;
  /// Visits each trained parameter in the memory of a WorkerSlot's device, with its gradient.
  using ForEachGradient = std::function<void(size_t slot, const Visit&)>;

  NormClipping(const Parameters& parameters, Workers& workers);

  void setSumOverRanks(SumOverRanks sum) { sumOverRanks_ = std::move(sum); }

  /// Where that device's kernels find the factor.
  const float* factorOn(const Device& device) const { return factors_.at(device.ordinal()).data(); }
  void computeFactor(double limit, const ForEachGradient& forEachGradient);

 private:
  /// A WorkerSlot's part of the work.
  struct Part {
    SquaredNorm replicated;  // Of the parameters that every rank has.
    SquaredNorm sharded;
    ExactSum replicatedTotal;
    ExactSum shardedTotal;
  };

  bool takesPart(const Workers::WorkerSlot& slot) const;
  void combineOnHost(double limit);

  Workers& workers_;
  SumOverRanks sumOverRanks_;
  bool hasShards_ = false;
  bool combinesOnHost_ = false;
  std::vector<Part> parts_;
  std::map<int, DeviceArray<float>> factors_;  // By the device's ordinal.
};

}  // namespace paddle
