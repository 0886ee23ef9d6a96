#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string_view>

#include "paddle/base/HostDevice.h"

namespace paddle {

/// A counter-based random number generator (Salmon et al., 2011), with keys that split like those
/// of JAX. A number depends only on the path that leads to it, as in
/// `RandomKey(seed)["dropout"][batch][sample].uniform(column)`, and not on earlier draws. So
/// threads share no state, and a resumed run needs none saved.
class RandomKey {
 public:
  RandomKey() = default;
  PADDLE_HOST_DEVICE explicit constexpr RandomKey(uint64_t seed) : bits_(seed) {}

  /// Derives a subkey, with SplitMix64's finalizer.
  PADDLE_HOST_DEVICE constexpr RandomKey operator[](uint64_t counter) const {
    uint64_t x = bits_ + (counter + 1) * 0x9E3779B97F4A7C15;
    x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9;
    x = (x ^ (x >> 27)) * 0x94D049BB133111EB;
    return RandomKey(x ^ (x >> 31));
  }

  constexpr RandomKey operator[](std::string_view name) const {
    RandomKey key = (*this)[name.size()];
    for (const char letter : name) key = key[static_cast<unsigned char>(letter)];
    return key;
  }

  constexpr uint64_t bits() const { return bits_; }

  /// In [0, 1). All its arithmetic is 32 bits wide, so that a loop over `counter` vectorizes.
  PADDLE_HOST_DEVICE constexpr float uniform(uint32_t counter) const {
    const auto low = static_cast<uint32_t>(bits_);
    const auto high = static_cast<uint32_t>(bits_ >> 32);
    return static_cast<float>(static_cast<int32_t>(mix(mix(counter + low) ^ high) >> 8)) * 0x1p-24F;
  }

  /// Normal(0, 1), by Box and Muller's method.
  float normal(uint64_t counter) const {
    const RandomKey key = (*this)[counter];
    return std::sqrt(-2 * std::log(1 - key.uniform(0))) *
           std::cos(2 * std::numbers::pi_v<float> * key.uniform(1));
  }

  /// In [0, limit).
  constexpr uint64_t below(uint64_t limit, uint64_t counter) const {
    return static_cast<uint64_t>(static_cast<__uint128_t>((*this)[counter].bits_) * limit >> 64);
  }

 private:
  /// MurmurHash3's finalizer.
  PADDLE_HOST_DEVICE static constexpr uint32_t mix(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x85EBCA6B;
    x = (x ^ (x >> 13)) * 0xC2B2AE35;
    return x ^ (x >> 16);
  }

  uint64_t bits_ = 0;
};

}  // namespace paddle
