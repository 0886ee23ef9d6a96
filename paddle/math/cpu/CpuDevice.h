#pragma once

#include <memory>
#include <vector>

#include "paddle/math/Device.h"

namespace paddle {

/// The library that multiplies dense matrices.
enum class Blas { kOneDnn, kOpenBlas };

class CpuDevice : public Device {
 public:
  explicit CpuDevice(Blas blas = Blas::kOneDnn);

  void enter() override;
  void* allocate(size_t bytes) override;
  void release(void* memory, size_t bytes) override;
  bool readsHostMemory() const override { return true; }
  void upload(const void* host, void* device, size_t bytes) override { copy(host, device, bytes); }
  void download(const void* device, void* host, size_t bytes) override {
    copy(device, host, bytes);
  }
  void copy(const void* from, void* to, size_t bytes) override;
  void launch(const Kernel& kernel) override;

 private:
  Blas blas_;
};

std::vector<std::unique_ptr<Device>> cpuDevices(int count, Blas blas = Blas::kOneDnn);

/// The instruction set that the kernels have chosen on this processor, such as "AVX2".
const char* instructionSet();

}  // namespace paddle
