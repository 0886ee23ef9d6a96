#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace paddle {

/// Whether a label is a missing-value marker. Unlike `isMissing` it does not match `none` and `-`,
/// which are plausible class names.
bool isMissingLabel(std::string_view cell);

struct TextHash : std::hash<std::string_view> {
  using is_transparent = void;
};
template <class Value>
using ByText = std::unordered_map<std::string, Value, TextHash, std::equal_to<>>;

/// Maps class names to ids.
class ClassVocabulary {
 public:
  explicit ClassVocabulary(std::vector<std::string> names);

  /// Looks for an exact match, then for one that is equal after normalization or as an integer.
  std::optional<int32_t> find(std::string_view name) const;
  const std::vector<std::string>& names() const { return names_; }

 private:
  std::vector<std::string> names_;
  ByText<int32_t> bySpelling_;
  ByText<int32_t> byKey_;
};

/// Builds the class vocabulary from the training labels. Each spelling is a class if the data layer
/// is large enough for all of them. If not, spellings that are equal after normalization or as
/// integers are merged.
class ClassVocabularyBuilder {
 public:
  static constexpr int32_t kMaxClasses = 1'000'000;

  /// `size` is the data layer's, if it has one yet.
  explicit ClassVocabularyBuilder(std::optional<int32_t> size)
      : hasSize_(size.has_value()), capacity_(size.value_or(kMaxClasses)) {}

  /// Fails if the classes exceed the capacity.
  void add(std::string_view name);

  /// Whether `name` would exceed the capacity, or be the only class with a single row among enough
  /// rows to tell. A first row with such a label is probably a header.
  bool looksLikeHeader(std::string_view name) const;
  /// Whether any further name is a spelling of a known class, or an error.
  bool isFull() const { return std::ssize(merged_) == capacity_; }

  bool mergesSpellings() const { return std::ssize(spellings_) > capacity_; }
  bool hasSimilarSpellings() const { return spellings_.size() > merged_.size(); }

  /// The class names by id: integers by value, then the others by normalized spelling. If all are
  /// distinct integers in [0, size), each is its own id.
  std::vector<std::string> names() const;

 private:
  std::vector<std::string> allSpellings() const;
  std::vector<std::string> commonestSpellings() const;

  bool hasSize_;
  int32_t capacity_;
  ByText<int64_t> spellings_;  // With their counts. Bounded a little above the capacity.
  ByText<size_t> byKey_;
  std::vector<std::string> merged_;  // The first spelling of each key.
};

/// Formats the first few names for a message.
std::string formatClasses(const std::vector<std::string>& names);

}  // namespace paddle
