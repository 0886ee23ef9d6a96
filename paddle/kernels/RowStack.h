#pragma once

#include "paddle/kernels/Elementwise.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Copies of equally wide matrices, one below the other.
class RowStack {
 public:
  explicit RowStack(Device& device) : device_(&device), array_(device) {}

  void append(const ConstMatrix& rows, bool isForOthers = false) {
    const int64_t used = all_.size();
    float* start = array_.reserve(used + rows.size(), used);
    device_->run(kernel::Map{.x = rows,
                             .y = storeIn({start + used, rows.rows, rows.cols}),
                             .isCopyForOthers = isForOthers});
    all_ = {start, all_.rows + rows.rows, rows.cols};
  }
  /// Keeps the memory.
  void clear() { all_ = {}; }

  const ConstMatrix& matrix() const { return all_; }

 private:
  Device* device_;
  DeviceArray<float> array_;
  ConstMatrix all_;
};

}  // namespace paddle
