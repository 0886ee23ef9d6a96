#include "paddle/backend/tests/emulator/Emulator.h"

#include <cstdio>
#include <string>

namespace paddle::emulator {

std::unique_lock<std::recursive_mutex> lock() {
  static std::recursive_mutex mutex;
  return std::unique_lock(mutex);
}

std::string_view setting(std::string_view name, const char* otherwise) {
  const char* value = std::getenv(fmt::format("PADDLE_EMULATOR_{}", name).c_str());
  return value ? value : otherwise;
}

void trace(std::string_view event) {
  static std::FILE* const file = std::fopen(setting("TRACE").data(), "a");
  if (file) fmt::print(file, "{}\n", event);
}

}  // namespace paddle::emulator
