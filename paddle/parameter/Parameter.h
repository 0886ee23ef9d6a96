#pragma once

#include <string>
#include <vector>

#include "paddle/parameter/ParameterType.h"
#include "paddle/proto/ParameterConfig.pb.h"
#include "paddle/tensor/DeviceArray.h"
#include "paddle/tensor/RowNumbering.h"

namespace paddle {

/// The rows of a sharded table that the present batch names, from whichever rank holds them.
struct FetchedRows {
  std::vector<int32_t> rows;  // Of the whole table.
  RowNumbering places;        // In that list.
  std::vector<float> values;
};

/// A matrix of weights, and whichever buffers of the same size have been asked for.
class Parameter {
 public:
  /// The values start at 0. Of a sharded table, only every `shard.count`th row is held here, from
  /// row `shard.index` on.
  Parameter(const ParameterConfig& config, Device& device, Partition shard = {});

  const ParameterConfig& config() const { return config_; }
  const std::string& name() const { return config_.name(); }
  Device& device() const { return *device_; }
  bool isOn(const Device& device) const { return device_->ordinal() == device.ordinal(); }
  int64_t size() const { return rows_ * width_; }
  int64_t rows() const { return rows_; }
  int64_t width() const { return width_; }

  bool isSharded() const { return shard_.count > 1; }
  Partition shard() const { return shard_; }
  /// Those of all shards together. `rows` and `size` count what is held here.
  int64_t globalRows() const { return static_cast<int64_t>(config_.size()) / width_; }
  /// Where an element that is held here lies in the whole table.
  int64_t globalIndex(int64_t index) const {
    if (!isSharded()) return index;
    return (index / width_ * shard_.count + shard_.index) * width_ + index % width_;
  }
  FetchedRows& fetched() { return fetched_; }
  const FetchedRows& fetched() const { return fetched_; }

  /// Gives another GPU a copy of its own, with its own buffers.
  void addCopy(Device& device) { copies_.emplace_back(config_, device, shard_); }
  /// This one first.
  std::vector<Parameter*> copies();
  /// The copy in that device's memory.
  const Parameter& on(const Device& device) const;

  /// Whether a batch updates only the rows that it touches. The buffers are full size even so.
  bool isSparse() const { return config_.sparse_update() || config_.sparse_remote_update(); }

  /// Allocates the buffer, zeroed, unless it exists. It then stays where it is.
  float* enable(ParameterType type);
  /// Makes the buffers of averaging lie in the host's memory.
  void averageOnHost() { averagingMemory_ = Memory::kHost; }
  /// Null if it was never enabled.
  float* buffer(ParameterType type) const { return buffers_[type].data(); }
  Matrix matrix(ParameterType type = PARAMETER_VALUE) const {
    return {buffer(type), rows_, width_};
  }

  /// A further array of the parameter's size. If it does not fit, the error names the parameter.
  DeviceArray<float> newArray(Device& device, Memory where = Memory::kDevice) const;

  std::vector<float> values() const { return buffers_[PARAMETER_VALUE].download(); }
  /// In every copy.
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

/// Calls `body(Range)` for consecutive pieces of `whole` that are small enough to copy to the host.
template <class Body>
void forEachChunk(Range whole, const Body& body) {
  constexpr int64_t kPiece = 1 << 18;
  for (int64_t begin = whole.begin; begin < whole.end; begin += kPiece) {
    body(Range{begin, std::min(begin + kPiece, whole.end)});
  }
}

}  // namespace paddle
