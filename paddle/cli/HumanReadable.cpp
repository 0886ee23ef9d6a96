#include "paddle/cli/HumanReadable.h"

#include <fmt/format.h>

#include <cmath>

namespace paddle {

std::string readableCount(int64_t count) {
  return count < 1000 ? std::to_string(count)
                      : fmt::format("{},{:03}", readableCount(count / 1000), count % 1000);
}

std::string readableBytes(int64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  double amount = static_cast<double>(bytes) / 1000;
  const char* prefix = "kMGTPE";
  for (; amount >= 999.95; ++prefix) amount /= 1000;
  return fmt::format("{:.1f} {}B", amount, *prefix);
}

std::string readableTime(double seconds) {
  const int64_t whole = std::llround(seconds);
  if (whole < 3600) return fmt::format("{}:{:02}", whole / 60, whole % 60);
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace paddle
