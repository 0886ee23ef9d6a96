#pragma once

#include <cstdint>

namespace thrust {

template <class T>
struct counting_iterator {
  explicit counting_iterator(T start) : first(start) {}
  T operator[](int64_t i) const { return static_cast<T>(first + i); }

  T first;
};

}  // namespace thrust
