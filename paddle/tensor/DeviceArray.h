#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "paddle/tensor/Device.h"

namespace paddle {

/// An array in a device's memory, which starts out zeroed. It never shrinks, so one that is reused
/// from step to step soon stops allocating.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(Device& device, int64_t size = 0, Memory where = Memory::kDevice)
      : device_(&device), size_(size), where_(where) {
    if (size > 0) data_ = static_cast<T*>(device.allocate(size * sizeof(T), where));
  }
  ~DeviceArray() {
    if (data_) device_->release(data_, size_ * sizeof(T), where_);
  }
  DeviceArray(DeviceArray&& other) noexcept : device_(other.device_) { swap(other); }
  DeviceArray& operator=(DeviceArray&& other) noexcept {
    swap(other);
    return *this;
  }

  T* data() const { return data_; }
  int64_t size() const { return size_; }

  /// Makes room for `size` items, keeping the first `kept` of those it holds.
  T* reserve(int64_t size, int64_t kept = 0) {
    if (size <= size_) return data_;
    DeviceArray larger(*device_, std::max(size, size_ + size_ / 2), where_);
    if (kept > 0) device_->copy(data_, larger.data_, kept * sizeof(T));
    swap(larger);
    return data_;
  }

  void upload(std::span<const T> items, int64_t at = 0) {
    reserve(at + std::ssize(items), at);
    if (!items.empty()) device_->upload(items.data(), data_ + at, items.size_bytes());
  }

  std::vector<T> download() const { return toHost(*device_, data_, size_); }

  /// An address at which kernels can read `items`: their own on the CPU, else that of a copy in
  /// this array.
  const T* mirror(std::span<const T> items) {
    if (device_->isHost()) return items.data();
    upload(items);
    return data_;
  }

 private:
  void swap(DeviceArray& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(where_, other.where_);
  }

  Device* device_;
  T* data_ = nullptr;
  int64_t size_ = 0;
  Memory where_ = Memory::kDevice;
};

}  // namespace paddle
