#include "paddle/math/Kernel.h"

#include <tuple>

#include "paddle/math/Device.h"

namespace paddle {

template <class K>
void Device::run(const K& kernel) {
  launch({kernel});
}

template <class... K>
constexpr auto runFunctionsOf(const std::variant<K...>* /*list*/) {
  return std::tuple{&Device::run<K>...};
}

// Taking their addresses compiles them all here.
extern const auto kRunFunctions = runFunctionsOf(static_cast<const kernel::Any*>(nullptr));

}  // namespace paddle
