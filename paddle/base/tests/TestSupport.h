#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "paddle/base/Error.h"
#include "paddle/base/Files.h"

namespace paddle {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;

/// The message of the Error that `work` throws.
template <class Work>
std::string refusalOf(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "(nothing was refused)";
}

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = testing::TempDir() + "paddle-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ~TemporaryFolder() { std::filesystem::remove_all(path_); }

  const Path& path() const { return path_; }
  Path operator/(const std::string& name) const { return path_ / name; }

 private:
  Path path_;
};

/// Seeded random test data.
class Dice {
 public:
  explicit Dice(unsigned seed = 1) : engine_(seed) {}

  /// From `low` to `high`, both included.
  int roll(int low, int high) { return std::uniform_int_distribution(low, high)(engine_); }

  std::vector<float> floats(int64_t count, float low = -1, float high = 1) {
    std::vector<float> numbers(count);
    for (float& x : numbers) x = std::uniform_real_distribution(low, high)(engine_);
    return numbers;
  }

  std::vector<int32_t> ints(int64_t count, int low, int high) {
    std::vector<int32_t> numbers(count);
    for (int32_t& x : numbers) x = roll(low, high);
    return numbers;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace paddle
