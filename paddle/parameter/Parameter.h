#pragma once

#include <string>
#include <vector>

#include "paddle/parameter/ParameterType.h"
#include "paddle/proto/ParameterConfig.pb.h"
#include "paddle/tensor/DeviceArray.h"
#include "paddle/tensor/RowNumbering.h"

namespace paddle {

/// The rows of a sharded parameter that the current batch reads, fetched from the ranks that own
/// them.
struct FetchedRows {
  std::vector<int32_t> rows;  // Global row ids.
  RowNumbering indices;       // From a global row id to its index in `rows`.
  std::vector<float> values;
};

/// A matrix of weights, with the buffers of the same size that its optimizer has enabled.
class Parameter {
 public:
  /// The values start at 0. A sharded parameter holds only every `shard.count`th row, from row
  /// `shard.index` on.
  Parameter(const ParameterConfig& config, Device& device, Partition shard = {});

  /// Makes a vector that is one row a column, so that a gradient can touch single elements.
  void viewAsColumn();

  const ParameterConfig& config() const { return config_; }
  const std::string& name() const { return config_.name(); }
  Device& device() const { return *device_; }
  bool isOn(const Device& device) const { return device_->ordinal() == device.ordinal(); }
  int64_t size() const { return rows_ * width_; }
  int64_t rows() const { return rows_; }
  int64_t width() const { return width_; }

  bool isSharded() const { return shard_.count > 1; }
  Partition shard() const { return shard_; }
  /// The rows of all shards together. `rows` and `size` count only this shard.
  int64_t globalRows() const { return static_cast<int64_t>(config_.size()) / width_; }
  /// The index in the unsharded parameter of this shard's element `index`.
  int64_t globalIndex(int64_t index) const {
    if (!isSharded()) return index;
    return (index / width_ * shard_.count + shard_.index) * width_ + index % width_;
  }
  FetchedRows& fetched() { return fetched_; }
  const FetchedRows& fetched() const { return fetched_; }

  /// Gives another GPU a copy of its own, with its own buffers.
  void addCopy(Device& device) { copies_.emplace_back(config_, device, shard_); }
  /// This one, and then those on other GPUs.
  std::vector<Parameter*> copies();
  /// The copy in that device's memory.
  const Parameter& on(const Device& device) const;

  /// Whether a batch updates only the rows that it touches. The buffers are full size even so.
  bool isSparse() const { return config_.sparse_update() || config_.sparse_remote_update(); }

  /// Allocates the buffer, zeroed, unless it exists. Its address never changes.
  float* enable(ParameterType type);
  /// Puts the buffers for parameter averaging in host memory.
  void averageOnHost() { averagingMemory_ = Memory::kHost; }
  /// Null if it was never enabled.
  float* buffer(ParameterType type) const { return buffers_[type].data(); }
  Matrix matrix(ParameterType type = PARAMETER_VALUE) const {
    return {buffer(type), rows_, width_};
  }

  /// Allocates an array of the parameter's size. If it does not fit, the error names the parameter.
  DeviceArray<float> newArray(Device& device, Memory where = Memory::kDevice) const;

  /// A copy on the host. Waits for the device.
  std::vector<float> values() const { return values({0, size()}); }
  std::vector<float> values(Range range) const {
    return toHost(*device_, buffer(PARAMETER_VALUE) + range.begin, range.size());
  }
  /// Writes to every copy, from element `first` on.
  void setValues(std::span<const float> values, int64_t first = 0);

 private:
  ParameterConfig config_;
  Device* device_;
  Partition shard_;
  int64_t rows_;
  int64_t width_;
  std::vector<DeviceArray<float>> buffers_;
  Memory averagingMemory_ = Memory::kDevice;
  std::vector<Parameter> copies_;
  FetchedRows fetched_;
};

/// In the order of the model's config.
using Parameters = std::vector<Parameter>;

/// Calls `body(Range)` for consecutive chunks of `whole` that are small enough to copy to the host.
template <class Body>
void forEachChunk(Range whole, const Body& body) {
  constexpr int64_t kChunkSize = 1 << 18;
  for (int64_t begin = whole.begin; begin < whole.end; begin += kChunkSize) {
    body(Range{begin, std::min(begin + kChunkSize, whole.end)});
  }
}

}  // namespace paddle
