#pragma once

#include <glog/logging.h>

#include <initializer_list>
#include <map>
#include <string>
#include <utility>

namespace paddle {

/// A map from the type names of the config to their implementations. A file registers its own by
/// defining a static `Registry<T>::Entries`, so no file has to list them all.
template <class T>
class Registry {
 public:
  struct Entries {
    Entries(std::initializer_list<std::pair<const char*, T>> entries) {
      for (const auto& entry : entries) CHECK(byName().insert(entry).second) << entry.first;
    }
  };

  /// Null if there is none.
  static const T* find(const std::string& name) {
    const auto found = byName().find(name);
    return found == byName().end() ? nullptr : &found->second;
  }

 private:
  static std::map<std::string, T>& byName() {
    static std::map<std::string, T> entries;
    return entries;
  }
};

}  // namespace paddle
