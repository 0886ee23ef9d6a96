#pragma once

#include <cstdint>
#include <string>

#include "paddle/tensor/SequenceOffsets.h"

namespace paddle {

/// What one row is. The numbers are those of the providers' DataType.
enum class Kind { kDense = 0, kSparseBinary = 1, kSparseFloat = 2, kId = 3 };

/// The width of a value that only the batch decides. Ops that work row by row hand it on.
inline constexpr int64_t kVariableWidth = -1;

/// What is known about a slot or a computed value before any data arrives.
struct Type {
  Kind kind = Kind::kDense;
  int64_t width = 0;  // For ids, their declared range.
  Level level = Level::kRow;

  bool isDense() const { return kind == Kind::kDense; }
  bool isSparse() const { return kind == Kind::kSparseBinary || kind == Kind::kSparseFloat; }

  /// Dense rows of another width, grouped in the same way.
  Type dense(int64_t newWidth) const { return {Kind::kDense, newWidth, level}; }

  auto operator<=>(const Type&) const = default;
};

/// The ids that some reader of a slot can take. The range that the slot declares does not count,
/// since real providers get it wrong.
struct IdLimit {
  int64_t count = 0;
  bool allowsPadding = false;  // The id −1.
  std::string reason;          // Such as "layer 'scores' has 10 classes".
};

/// In a provider's words, such as "sparse_binary_vector_sequence".
inline std::string describe(Kind kind, Level level = Level::kRow) {
  constexpr const char* kKinds[] = {"dense_vector", "sparse_binary_vector", "sparse_float_vector",
                                    "integer_value"};
  constexpr const char* kLevels[] = {"", "_sequence", "_sub_sequence"};
  return std::string(kKinds[static_cast<int>(kind)]) + kLevels[static_cast<int>(level)];
}

}  // namespace paddle
