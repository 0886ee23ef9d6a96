#pragma once

#include <glog/logging.h>

#include <initializer_list>
#include <map>
#include <string>
#include <utility>

namespace paddle {

/// Finds things by their type name in the config. A file adds its own by defining a static
/// `Registry<T>::Entries`, so that no file has to list them all.
template <class T>
class Registry {
 public:
  struct Entries {
    Entries(std::initializer_list<std::pair<const char*, T>> entries) {
      for (const auto& entry : entries) CHECK(table().insert(entry).second) << entry.first;
    }
  };

  /// Null if there is none.
  static const T* find(const std::string& name) {
    const auto found = table().find(name);
    return found == table().end() ? nullptr : &found->second;
  }

 private:
  static std::map<std::string, T>& table() {
    static std::map<std::string, T> entries;
    return entries;
  }
};

}  // namespace paddle
