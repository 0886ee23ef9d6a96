#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace paddle {

/// Class names and their ids. Spellings that fold alike, or are the same whole number, name one
/// class, unless each is listed.
class Classes {
 public:
  Classes() = default;
  explicit Classes(const std::vector<std::string>& names);

  /// Refuses a name that is not listed.
  int32_t idOf(std::string_view name) const;
  /// Lists the name, unless a spelling of it is. Refuses more than `most` classes.
  void learn(std::string_view name, int32_t most);

  /// The names in the order that training gives them ids: whole numbers by value, and then the
  /// others by their folded spelling. If all are numbers from 0 to below `size`, each is its own
  /// id.
  std::vector<std::string> inOrder(int32_t size) const;

 private:
  struct Hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void add(std::string_view name);
  /// As a list for a message.
  std::string listed() const;

  std::vector<std::string> names_;
  std::unordered_map<std::string, int32_t, Hash, std::equal_to<>> bySpelling_;
  std::unordered_map<std::string, int32_t> byKey_;
};

}  // namespace paddle
