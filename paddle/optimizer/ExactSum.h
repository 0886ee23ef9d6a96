#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace paddle {

/// A sum whose bits do not depend on the order of its terms. Each term is cut to 32 significant
/// bits, and added as an integer to the bin of its exponent. The range is that of sums of products
/// of two floats, and there is room for 2³¹ terms.
class ExactSum {
 public:
  void add(double term) {
    if (!std::isfinite(term)) return void(notFinite_ += term);
    int exponent = 0;
    const double fraction = std::frexp(term, &exponent);
    bins_[std::clamp(exponent + kBins / 2, 0, kBins - 1)] += static_cast<int64_t>(fraction * kUnit);
  }

  void add(const ExactSum& other) {
    for (int i = 0; i < kBins; ++i) bins_[i] += other.bins_[i];
    notFinite_ += other.notFinite_;
  }

  double total() const {
    double total = notFinite_;
    for (int i = 0; i < kBins; ++i) {
      if (bins_[i] != 0) total += std::ldexp(static_cast<double>(bins_[i]) / kUnit, i - kBins / 2);
    }
    return total;
  }

 private:
  static constexpr int kBins = 640;
  static constexpr double kUnit = 0x1p32;

  std::array<int64_t, kBins> bins_{};
  double notFinite_ = 0;
};

}  // namespace paddle
