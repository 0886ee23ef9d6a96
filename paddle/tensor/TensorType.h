#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "paddle/tensor/SequenceOffsets.h"

namespace paddle {

/// What one row is. The numbers are those of the providers' DataType.
enum class TensorKind { kDense = 0, kSparseBinary = 1, kSparseFloat = 2, kId = 3 };

/// The width of a value that is known only at run time. Row-wise ops pass it on.
inline constexpr int64_t kVariableWidth = -1;

/// The static type of a slot or a computed value: what is known before any data arrives.
struct TensorType {
  TensorKind kind = TensorKind::kDense;
  int64_t width = 0;  // For ids, their declared range.
  SequenceLevel level = SequenceLevel::kRow;

  bool isDense() const { return kind == TensorKind::kDense; }
  bool isSparse() const {
    return kind == TensorKind::kSparseBinary || kind == TensorKind::kSparseFloat;
  }

  /// The type of dense rows of another width, at the same sequence level.
  TensorType dense(int64_t newWidth) const { return {TensorKind::kDense, newWidth, level}; }

  auto operator<=>(const TensorType&) const = default;
};

/// The range of ids that a layer accepts from a slot. The range that the slot declares is not
/// enforced, since real providers get it wrong.
struct IdLimit {
  int64_t count = 0;
  bool allowsPadding = false;  // The id −1.
  std::string reason;          // Such as "layer 'scores' has 10 classes".
};

/// The label of a test sample whose class the model was not trained on. No prediction matches it.
inline constexpr int32_t kUnseenClass = std::numeric_limits<int32_t>::min();

/// The provider's name for a type, such as "sparse_binary_vector_sequence".
inline std::string describe(TensorKind kind, SequenceLevel level = SequenceLevel::kRow) {
  constexpr const char* kKinds[] = {"dense_vector", "sparse_binary_vector", "sparse_float_vector",
                                    "integer_value"};
  constexpr const char* kLevels[] = {"", "_sequence", "_sub_sequence"};
  return std::string(kKinds[static_cast<int>(kind)]) + kLevels[static_cast<int>(level)];
}

}  // namespace paddle
