#pragma once

#include <cub/device/temporary_storage.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace cub {

struct DeviceRadixSort {
  template <class Key, class Value>
  static cudaError_t SortPairs(void* memory, size_t& bytes, const Key* keys, Key* sortedKeys,
                               const Value* values, Value* sortedValues, int count, int beginBit,
                               int endBit, cudaStream_t stream) {
    return withTemporaryStorage("sort", memory, bytes, 8 * size_t(count) + 511, stream, [=] {
      std::vector<int> order(count);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_sort(
          order, {}, [&](int i) { return keys[i] % (uint64_t{1} << endBit) >> beginBit; });
      for (int i = 0; i < count; ++i) {
        sortedKeys[i] = keys[order[i]];
        sortedValues[i] = values[order[i]];
      }
    });
  }
};

}  // namespace cub
