#pragma once

#include <array>

#include "paddle/api/Feed.h"
#include "paddle/api/LayerOutput.h"
#include "paddle/capi/Errors.h"

// What the handles of matrices, vectors and arguments point to.

namespace paddle::capi {

/// Dense or sparse rows.
using MatrixHandle = std::shared_ptr<HostTensor>;

struct Integers {
  std::vector<int32_t> owned;
  std::span<int32_t> items;  // A view of `owned`, or of the caller's array.
};
using VectorHandle = std::shared_ptr<Integers>;

VectorHandle vectorOf(std::vector<int32_t> items);

struct SlotHandles {
  static SlotHandles of(LayerOutput output);
  /// A copy of the data.
  InputSlot input(size_t position) const;

  MatrixHandle value;
  VectorHandle ids;
  std::array<VectorHandle, 2> starts;  // Of the sequences, and of the sub-sequences.
  int64_t frameHeight = 0;
  int64_t frameWidth = 0;
};
using Arguments = std::vector<SlotHandles>;

template <class Handle>
const Handle& notEmpty(const Handle& handle, const char* name) {
  if (!handle) throw CodedError(kPD_NULLPTR, fmt::format("there is nothing in '{}'", name));
  return handle;
}

/// Dereferences a C handle, and fails if it is empty.
template <class Handle>
const Handle& derefNonEmpty(void* handle, const char* name) {
  return notEmpty(deref<Handle>(handle, name), name);
}

}  // namespace paddle::capi
