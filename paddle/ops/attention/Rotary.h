#pragma once

#include "paddle/graph/Graph.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// Rotary position embedding, as kernels/Rotary.h describes it. A head has two columns for each
/// frequency, which is the angle by which that pair turns from one step to the next.
Value rotary(Value x, std::vector<float> frequencies);

/// The `table` of kernel::Rotary on a device. It grows as it is asked for more positions.
class RotaryTable {
 public:
  RotaryTable(std::vector<float> frequencies, Device& device)
      : frequencies_(std::move(frequencies)), array_(device) {}

  ConstMatrix upTo(int64_t positions);

 private:
  std::vector<float> frequencies_;
  DeviceArray<float> array_;
  int64_t rows_ = 0;
};

}  // namespace paddle
