#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace paddle {

/// An error in the user's input, described in the user's own names. `main` prints it and exits with
/// status 1. Our own bugs are caught by CHECK instead.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace paddle
