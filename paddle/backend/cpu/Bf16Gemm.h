#pragma once

#include <optional>
#include <string>

#include "paddle/backend/cpu/Gemm.h"

// GEMM with its inputs rounded to bfloat16 and its sums in float32. `packedGemm` calls it.

namespace paddle::cpu::bf16 {

/// Why this processor would be slower in bf16 than in float32, or nothing if it would be faster.
std::optional<std::string> whyUnsupported();

/// In a narrow or shallow product, rounding the operands costs more than it saves.
inline bool isUsedFor(Precision precision, int64_t n, int64_t k) {
  return precision == Precision::kBf16 && n >= 32 && k >= 32;
}

/// As in Gemm.h, where op(b) is k × n.
void gemm(const kernel::Gemm& problem, const IndirectMatrix* indirectA);
int64_t packedSize(int64_t n, int64_t k);
void packB(const ConstMatrix& b, bool transposeB, float* packed);

// Both instruction sets multiply pairs: two bf16 numbers that are neighbours along k, in the 32
// bits of a float, with the first in the low half.

inline constexpr int64_t kPanelWidth = 64;
/// The side of one AMX register, in rows and in pairs.
inline constexpr int64_t kTileSide = 16;

/// c = a · b, where both hold pairs and b's stride is kPanelWidth. Both are padded with zeros to a
/// depth that is a multiple of kTileSide, and a can be read up to a multiple of 2 · kTileSide rows.
using Microkernel = void (*)(ConstMatrix a, const float* b, OutputView c);

/// For AMX or AVX512-BF16. Null if the processor has neither.
Microkernel nativeMicrokernel();

}  // namespace paddle::cpu::bf16
