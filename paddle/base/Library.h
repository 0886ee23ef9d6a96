#pragma once

#include <dlfcn.h>

#include "paddle/base/Error.h"

// Loading shared libraries with dlopen. They are never unloaded. A bare name is looked up along the
// caller's run path.

namespace paddle {

inline bool canLoad(const char* library) { return dlopen(library, RTLD_LAZY) != nullptr; }

template <class Function>
Function* loadFunction(const char* library, const char* name) {
  void* handle = dlopen(library, RTLD_NOW);
  void* function = handle ? dlsym(handle, name) : nullptr;
  if (!function) fail("cannot load {}: {}", library, dlerror());
  return reinterpret_cast<Function*>(function);
}

}  // namespace paddle
