#pragma once

#include <array>

namespace paddle::cpu {

template <int kRows, int kCols>
using Coefficients = std::array<std::array<float, kCols>, kRows>;

template <size_t kRows, size_t kCols>
constexpr auto transposed(const std::array<std::array<float, kCols>, kRows>& matrix) {
  Coefficients<kCols, kRows> result{};
  for (size_t i = 0; i < kRows * kCols; ++i)
    result[i % kCols][i / kCols] = matrix[i / kCols][i % kCols];
  return result;
}

/// The transform matrices of Winograd's F(kOutputs, kTaps), by the Toom-Cook construction. A filter
/// g slides over inputs d and gives outputs y, with only as many multiplications as there are
/// inputs: y = Aᵀ · (G g ⊙ Bᵀ d). A and G evaluate a polynomial at `kPoints` points, the last of
/// them ∞, and B interpolates one.
template <int kOutputs, int kTaps>
class ToomCook {
 public:
  static constexpr int kPoints = kOutputs + kTaps - 1;

  static constexpr Coefficients<kPoints, kOutputs> a() { return powers<kOutputs>(); }

  /// Takes on the denominators of Lagrange's formula, so that Bᵀ has short binary fractions.
  static constexpr Coefficients<kPoints, kTaps> g() {
    auto rows = powers<kTaps>();
    for (int i = 0; i < kFinite; ++i) {
      float denominator = 1;
      for (int j = 0; j < kFinite; ++j)
        denominator *= j == i ? 1 : kFinitePoints[i] - kFinitePoints[j];
      for (float& x : rows[i]) x /= denominator;
    }
    return rows;
  }

  /// Row i holds the coefficients of Π (x − p), over every finite point p but the i-th.
  static constexpr Coefficients<kPoints, kPoints> bTransposed() {
    Coefficients<kPoints, kPoints> rows{};
    for (int i = 0; i < kPoints; ++i) {
      auto& row = rows[i];
      row[0] = 1;
      for (int j = 0; j < kFinite; ++j) {
        for (int power = kFinite; power >= 0 && j != i; --power)
          row[power] = (power > 0 ? row[power - 1] : 0) - kFinitePoints[j] * row[power];
      }
    }
    return rows;
  }

 private:
  static constexpr int kFinite = kPoints - 1;
  static constexpr std::array<float, 7> kFinitePoints = {0, 1, -1, 2, -2, 0.5, -0.5};

  template <int kCount>
  static constexpr Coefficients<kPoints, kCount> powers() {
    Coefficients<kPoints, kCount> rows{};
    for (int i = 0; i < kFinite; ++i) {
      for (int j = 0; j < kCount; ++j) rows[i][j] = j == 0 ? 1 : rows[i][j - 1] * kFinitePoints[i];
    }
    rows.back().back() = 1;
    return rows;
  }
};

}  // namespace paddle::cpu
