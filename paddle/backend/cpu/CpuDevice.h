#pragma once

#include <memory>
#include <vector>

#include "paddle/tensor/Device.h"

namespace paddle {

/// What runs GEMMs: our own microkernel, or a library.
enum class Blas { kBuiltIn, kOneDnn, kOpenBlas };

class CpuDevice : public Device {
 public:
  explicit CpuDevice(Blas blas = Blas::kBuiltIn);

  int ordinal() const override { return kHost; }
  void enter() override;
  void* allocate(size_t bytes, Memory where) override;
  void release(void* memory, size_t bytes, Memory where) override;
  void upload(const void* host, void* device, size_t bytes) override { copy(host, device, bytes); }
  void download(const void* device, void* host, size_t bytes) override {
    copy(device, host, bytes);
  }
  void copy(const void* from, void* to, size_t bytes) override;
  const void* stage(const void* host, size_t /*bytes*/) override { return host; }
  void launch(const Kernel& kernel) override;
  void addAsync(const float* from, float* to, int64_t count) override;

 private:
  Blas blas_;
};

/// Throws an Error if this processor would not gain from the precision.
std::vector<std::unique_ptr<Device>> cpuDevices(int count, Blas blas = Blas::kBuiltIn,
                                                Precision precision = Precision::kFloat32);

/// The instruction set that the kernels have chosen on this processor, such as "AVX2".
const char* instructionSet();

}  // namespace paddle
