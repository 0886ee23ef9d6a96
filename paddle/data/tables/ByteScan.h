#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

// Scans text 64 bytes at a time, with a bit for each byte. A loop over the set bits mispredicts one
// branch for each 64 bytes, where a loop over the bytes would mispredict one for each cell or word.

namespace paddle {

/// Comparing one gives −1 in each byte for which the comparison holds. Non-ASCII bytes are
/// negative.
using ByteVector = signed char __attribute__((vector_size(16)));

/// A bit for each byte of a comparison's result.
inline uint64_t highBitsOf(ByteVector bytes) {
#if defined(__SSE2__)
  return static_cast<uint32_t>(_mm_movemask_epi8(std::bit_cast<__m128i>(bytes)));
#else
  using Halves = uint64_t __attribute__((vector_size(16)));
  const Halves bits = std::bit_cast<Halves>(bytes) & 0x8040201008040201;
  // The product adds up the eight bytes, each of which holds a different bit.
  return bits[0] * 0x0101010101010101 >> 56 | bits[1] * 0x0101010101010101 >> 56 << 8;
#endif
}

/// Calls `visit(offset, mask)` for each 64 bytes of the text. Bit i of the mask is set if the byte
/// at `offset + i` exists and passes `test(ByteVector)`.
template <class Test, class Visit>
void forEachByteMask(std::string_view text, const Test& test, const Visit& visit) {
  static_assert(std::endian::native == std::endian::little);
  const auto maskOf = [&](const char* bytes) {
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (int i = 0; i < 64; i += 16) {
      ByteVector vector;
      std::memcpy(&vector, bytes + i, sizeof vector);
      mask |= highBitsOf(test(vector)) << i;
    }
    return mask;
  };
  size_t offset = 0;
  for (; offset + 64 <= text.size(); offset += 64) visit(offset, maskOf(text.data() + offset));
  const size_t rest = text.size() - offset;
  if (rest == 0) return;
  if (offset > 0) return visit(offset, maskOf(text.data() + text.size() - 64) >> (64 - rest));
  char padded[64] = {};
  std::memcpy(padded, text.data(), rest);
  visit(offset, maskOf(padded) & ((uint64_t{1} << rest) - 1));
}

template <class Test>
bool hasAnyByte(std::string_view text, const Test& test) {
  uint64_t found = 0;
  forEachByteMask(text, test, [&](size_t, uint64_t mask) { found |= mask; });
  return found != 0;
}

/// Calls `visit(index)` for each set bit, from the lowest.
template <class Visit>
void forEachSetBit(uint64_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(std::countr_zero(mask));
}

}  // namespace paddle
