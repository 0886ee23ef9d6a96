#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace paddle {

/// Whether a label says that it is not known. Unlike `isMissing` it leaves out `none` and `-`,
/// which make good names for classes.
bool isMissingLabel(std::string_view cell);

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <class Value>
using ByText = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// Class names and their ids.
class Classes {
 public:
  explicit Classes(std::vector<std::string> names);

  /// The class with this name; or else one that folds alike, or is the same whole number.
  std::optional<int32_t> find(std::string_view name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  ByText<int32_t> bySpelling_;
  ByText<int32_t> byKey_;
};

/// Collects the classes of the training data. Each spelling is a class if the layer has room for
/// them all. If not, those that fold alike, or are the same whole number, are one class.
class ClassCounter {
 public:
  explicit ClassCounter(int32_t room) : room_(room) {}

  /// Refuses more classes than there is room for.
  void add(std::string_view name);

  /// Whether `name` would be the only class with a single row, among enough rows to tell.
  bool wouldStandOut(std::string_view name) const;
  bool mergesSpellings() const { return std::ssize(spellings_) > room_; }

  /// In the order of their ids: whole numbers by value, and then the others by their folded
  /// spelling. If all are different numbers from 0 to below the room, each is its own id.
  std::vector<std::string> names() const;

 private:
  std::vector<std::string> allSpellings() const;
  std::vector<std::string> commonestSpellings() const;

  int32_t room_;
  ByText<int64_t> spellings_;  // With their counts. It stops growing soon after the room is full.
  ByText<size_t> byKey_;
  std::vector<std::string> merged_;  // The first spelling of each key.
};

/// As a short list for a message.
std::string listOfClasses(const std::vector<std::string>& names);

}  // namespace paddle
