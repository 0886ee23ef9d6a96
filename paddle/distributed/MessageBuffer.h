#pragma once

#include <glog/logging.h>

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

namespace paddle {

/// Arrays on their way to another rank, each behind its length and padded to 8 bytes.
using MessageBuffer = std::vector<char>;

namespace parcel {

constexpr size_t padded(size_t bytes) { return (bytes + 7) / 8 * 8; }

/// Adds an array for the caller to fill. It stays in place until the next one is added.
template <class T>
std::span<T> extend(MessageBuffer& parcel, uint64_t count) {
  const size_t at = parcel.size();
  parcel.resize(at + sizeof(count) + padded(count * sizeof(T)));
  std::memcpy(&parcel[at], &count, sizeof(count));
  return {reinterpret_cast<T*>(parcel.data() + at + sizeof(count)), count};
}

template <class Items>
void put(MessageBuffer& parcel, const Items& items) {
  std::ranges::copy(items, extend<typename Items::value_type>(parcel, items.size()).begin());
}

template <class T>
void putOne(MessageBuffer& parcel, T item) {
  extend<T>(parcel, 1)[0] = item;
}

/// Takes the arrays out in the order they were put in.
class Reader {
 public:
  explicit Reader(const MessageBuffer& parcel) : rest_(parcel) {}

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

}  // namespace parcel
}  // namespace paddle
