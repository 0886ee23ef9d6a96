#pragma once

#include <cstdint>
#include <string>

// Numbers for people to read.

namespace paddle {

/// "1,234,567"
std::string readableCount(int64_t count);
/// "1.2 MB"
std::string readableBytes(int64_t bytes);
/// "2:05", or "1:02:05"
std::string readableTime(double seconds);

}  // namespace paddle
