#pragma once

#include <glog/logging.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace paddle {

/// A message to another rank: arrays, each after its length and padded to 8 bytes.
using MessageBuffer = std::vector<char>;

namespace message {

constexpr size_t padded(size_t bytes) { return (bytes + 7) / 8 * 8; }

/// Appends an array for the caller to fill. The span is valid until the next one is appended.
template <class T>
std::span<T> extend(MessageBuffer& buffer, uint64_t count) {
  const size_t at = buffer.size();
  buffer.resize(at + sizeof(count) + padded(count * sizeof(T)));
  std::memcpy(&buffer[at], &count, sizeof(count));
  return {reinterpret_cast<T*>(buffer.data() + at + sizeof(count)), count};
}

template <class Items>
void put(MessageBuffer& buffer, const Items& items) {
  std::ranges::copy(items, extend<typename Items::value_type>(buffer, items.size()).begin());
}

template <class T>
void putOne(MessageBuffer& buffer, T item) {
  extend<T>(buffer, 1)[0] = item;
}

/// Reads the arrays in the order in which they were appended.
class Reader {
 public:
  explicit Reader(const MessageBuffer& buffer) : rest_(buffer) {}

  bool isDone() const { return rest_.empty(); }

  template <class T>
  std::span<const T> take() {
    uint64_t count = 0;
    CHECK_GE(rest_.size(), sizeof(count));
    std::memcpy(&count, rest_.data(), sizeof(count));
    const size_t bytes = sizeof(count) + padded(count * sizeof(T));
    CHECK_GE(rest_.size(), bytes);
    const auto* items = reinterpret_cast<const T*>(rest_.data() + sizeof(count));
    rest_ = rest_.subspan(bytes);
    return {items, count};
  }

  template <class T>
  T takeOne() {
    return take<T>()[0];
  }

 private:
  std::span<const char> rest_;
};

}  // namespace message
}  // namespace paddle
