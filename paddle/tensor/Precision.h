#pragma once

#include <cstdint>

namespace paddle {

/// To what the inputs of GEMMs and convolutions may be rounded. Their sums and outputs, and
/// everything else, stay float32. TF32 keeps 10 bits of float32's 23 after the point, and bf16 7.
enum class Precision : uint8_t { kFloat32, kTf32, kBf16 };

}  // namespace paddle
