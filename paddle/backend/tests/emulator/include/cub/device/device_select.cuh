#pragma once

#include <cub/device/temporary_storage.h>

namespace cub {

struct DeviceSelect {
  template <class Input, class Item, class Count, class Predicate>
  static cudaError_t If(void* memory, size_t& bytes, Input items, Item* selected, Count* found,
                        int64_t count, Predicate keeps, cudaStream_t stream) {
    return withTemporaryStorage("select", memory, bytes, count / 8 + 767, stream, [=] {
      *found = 0;
      for (int64_t i = 0; i < count; ++i) {
        if (keeps(items[i])) selected[(*found)++] = items[i];
      }
    });
  }
};

}  // namespace cub
