#pragma once

#include "paddle/kernels/Elementwise.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Concatenates copies of matrices of one width along their rows.
class RowStack {
 public:
  explicit RowStack(Device& device) : device_(&device), array_(device) {}

  void append(const ConstMatrix& rows, bool nonTemporal = false) {
    const int64_t used = all_.size();
    float* start = array_.reserve(used + rows.size(), used);
    device_->run(kernel::Unary{
        .x = rows, .y = storeIn({start + used, rows.rows, rows.cols}), .nonTemporal = nonTemporal});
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
