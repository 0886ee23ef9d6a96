#include "paddle/capi/Handles.h"

using namespace paddle::capi;

VectorHandle paddle::capi::vectorOf(std::vector<int32_t> items) {
  auto vector = std::make_shared<Integers>(Integers{.owned = std::move(items)});
  vector->items = vector->owned;
  return vector;
}

paddle_ivector paddle_ivector_create(int* items, uint64_t size, bool copy, bool /*gpu*/) {
  return newHandle([&] {
    if (size > 0) notNull(items, "items");
    return copy ? vectorOf({items, items + size})
                : std::make_shared<Integers>(Integers{.items = {items, size}});
  });
}

paddle_ivector paddle_ivector_create_none() {
  return newHandle([] { return VectorHandle(); });
}

paddle_error paddle_ivector_destroy(paddle_ivector vector) {
  return destroy<VectorHandle>(vector, "vector");
}

paddle_error paddle_ivector_get(paddle_ivector vector, int** items) {
  return guarded([&] {
    *notNull(items, "items") = derefNonEmpty<VectorHandle>(vector, "vector")->items.data();
  });
}

paddle_error paddle_ivector_get_size(paddle_ivector vector, uint64_t* size) {
  return guarded([&] {
    *notNull(size, "size") = derefNonEmpty<VectorHandle>(vector, "vector")->items.size();
  });
}

paddle_error paddle_ivector_resize(paddle_ivector vector, uint64_t size) {
  return guarded([&] {
    Integers& own = *derefNonEmpty<VectorHandle>(vector, "vector");
    if (size > own.items.size()) {
      std::vector<int32_t> larger(own.items.begin(), own.items.end());
      larger.resize(size);
      own.owned = std::move(larger);
      own.items = own.owned;
    }
    own.items = own.items.first(size);
  });
}
