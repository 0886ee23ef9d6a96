#pragma once

#include "paddle/base/Error.h"
#include "paddle/capi/capi.h"

// Error handling of the C library: a function throws inside `guarded`, which returns a code.

namespace paddle::capi {

/// An error with a code of its own. Any other is kPD_UNDEFINED_ERROR.
struct CodedError : Error {
  CodedError(paddle_error given, const std::string& message) : Error(message), code(given) {}
  paddle_error code;
};

/// Stores the message of the exception that is being handled, and returns its code.
paddle_error recordError();

template <class Body>
paddle_error guarded(const Body& body) {
  try {
    body();
    return kPD_NO_ERROR;
  } catch (const std::exception&) {
    return recordError();
  }
}

template <class T>
T* notNull(T* pointer, const char* name) {
  if (!pointer) throw CodedError(kPD_NULLPTR, fmt::format("'{}' is null", name));
  return pointer;
}

template <class T>
T& deref(void* handle, const char* name) {
  return *static_cast<T*>(notNull(handle, name));
}

/// A handle to what `make()` returns, or null if that fails.
template <class Make>
void* newHandle(const Make& make) {
  void* handle = nullptr;
  guarded([&] { handle = new auto(make()); });
  return handle;
}

template <class T>
paddle_error destroy(void* handle, const char* name) {
  return guarded([&] { delete &deref<T>(handle, name); });
}

inline void requireBelow(uint64_t index, uint64_t count, const char* what) {
  if (index < count) return;
  throw CodedError(kPD_OUT_OF_RANGE,
                   fmt::format("there is no {} {}; there are {}", what, index, count));
}

}  // namespace paddle::capi
