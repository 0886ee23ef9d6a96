#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace paddle {

/// A summary of the absolute values of some numbers on the host, for log lines.
struct Magnitudes {
  double sum = 0;
  double count = 0;
  float largest = 0;
  float smallest = std::numeric_limits<float>::infinity();

  static Magnitudes of(std::span<const float> numbers) {
    Magnitudes magnitudes;
    magnitudes.add(numbers);
    return magnitudes;
  }

  void add(std::span<const float> numbers) {
    for (const float number : numbers) {
      sum += std::abs(number);
      largest = std::max(largest, std::abs(number));
      smallest = std::min(smallest, std::abs(number));
    }
    count += static_cast<double>(numbers.size());
  }

  void merge(const Magnitudes& other) {
    sum += other.sum;
    count += other.count;
    largest = std::max(largest, other.largest);
    smallest = std::min(smallest, other.smallest);
  }

  double mean() const { return count > 0 ? sum / count : 0; }
};

}  // namespace paddle
