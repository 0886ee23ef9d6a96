#include "paddle/backend/cpu/Scratch.h"

#include "paddle/backend/cpu/CpuDevice.h"
#include "paddle/tensor/DeviceArray.h"

namespace paddle::cpu {
namespace {

struct ScratchStack {
  CpuDevice device;
  std::vector<DeviceArray<float>> arrays;
  size_t inUse = 0;
};

thread_local ScratchStack stack;

}  // namespace

Scratch::Scratch(int64_t floats) {
  if (stack.inUse == stack.arrays.size()) stack.arrays.emplace_back(stack.device);
  data_ = stack.arrays[stack.inUse].reserve(floats);
  ++stack.inUse;
}

Scratch::~Scratch() { --stack.inUse; }

}  // namespace paddle::cpu
