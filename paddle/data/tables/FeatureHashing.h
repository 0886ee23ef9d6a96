#pragma once

#define XXH_INLINE_ALL  // A call would take as long as the hash of a word.
#include <xxhash.h>

#include <cstdint>
#include <string_view>

// The hashing trick (Weinberger et al., 2009). These functions are part of columns.json's format.

namespace paddle {

inline uint64_t hashOfText(std::string_view text, uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

inline int32_t bucketOfHash(uint64_t hash, uint64_t buckets) {
  return static_cast<int32_t>((buckets & (buckets - 1)) == 0 ? hash & (buckets - 1)
                                                             : hash % buckets);
}

}  // namespace paddle
