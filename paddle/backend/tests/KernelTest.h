#pragma once

#include <hwy/targets.h>

#include <deque>

#include <cmath>
#include "paddle/backend/tests/TestDevices.h"
#include "paddle/base/tests/TestSupport.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle {

/// x with as many significant bits as the precision has.
inline double rounded(double x, Precision precision) {
  if (precision != Precision::kBf16) return x;
  int exponent = 0;
  const double fraction = std::frexp(x, &exponent);
  return std::ldexp(std::nearbyint(fraction * 256) / 256, exponent);
}

/// Runs a test once for each instruction set that this processor has, or else on a GPU.
class KernelTest : public testing::TestWithParam<int64_t> {
 protected:
  KernelTest() {
    hwy::SetSupportedTargetsForTest(GetParam());
    device.enter();
  }
  ~KernelTest() override { hwy::SetSupportedTargetsForTest(0); }

  template <class T>
  T* upload(const std::vector<T>& items) {
    DeviceArray<std::byte>& array = arrays_.emplace_back(device);
    array.upload(std::as_bytes(std::span(items)));
    return reinterpret_cast<T*>(array.data());
  }
  Matrix matrix(const std::vector<float>& values, int64_t rows = 1) {
    return {upload(values), rows, std::ssize(values) / rows};
  }
  Matrix zeros(int64_t rows, int64_t cols) { return matrix(std::vector<float>(rows * cols), rows); }
  std::vector<float> read(const ConstMatrix& m) { return toHost(device, m.data, m.size()); }

  std::unique_ptr<Device> ownDevice = deviceUnderTest();
  Device& device = *ownDevice;
  Dice dice;

 private:
  std::deque<DeviceArray<std::byte>> arrays_;
};

#define PADDLE_KERNEL_SUITE(Suite)                                                            \
  using Suite = KernelTest;                                                                   \
  INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(hwy::SupportedAndGeneratedTargets()), \
                           [](const auto& target) { return hwy::TargetName(target.param); })

}  // namespace paddle
