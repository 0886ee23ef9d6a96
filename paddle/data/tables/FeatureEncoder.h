#pragma once

#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// Counts the rows or cells that were skipped for one reason, and remembers the first.
class SkipCounter {
 public:
  void add(const TableCursor& cursor, std::string_view cell);
  /// Warns if there were any.
  void log(std::string_view what) const;

 private:
  int64_t count_ = 0;
  std::string first_;
};

/// The feature encoder of one data layer: turns its cells into a slot. It standardizes and imputes
/// numbers, looks up classes, hashes categories and words (the hashing trick of Weinberger et al.,
/// 2009), and parses sparse INDEX:VALUE pairs.
class FeatureEncoder {
 public:
  FeatureEncoder(const InputSchema& schema, const DataConfig& data, bool version1Rules);

  const TensorType& type() const { return type_; }
  /// Encodes the cursor's row into `column`. `input` is this layer's index in `Table::inputs`.
  void append(const TableCursor& cursor, size_t input, HostTensor& column);
  /// Whether the row must be skipped, because the model cannot score its unseen class.
  bool skips(const TableCursor& cursor, size_t input);
  void logSkipped() const;

 private:
  /// How to handle a class or a sparse index that training did not have.
  enum class UnseenPolicy { kFail, kIgnored, kScoredAsError, kSkipsRow };

  static UnseenPolicy unseenPolicy(const InputSchema& schema, const DataConfig& data);

  /// A column's value is (number − shift) × scale.
  struct Scaling {
    double shift = 0;
    double scale = 1;
    std::optional<double> missing;
  };

  float encodeNumber(std::string_view cell, size_t index, Decimal decimal) const;
  int32_t encodeClass(const TableCursor& cursor, std::string_view cell);
  int32_t hashOf(std::string_view text, uint64_t seed) const;
  /// The category's hash bucket, or −1 for a missing value.
  int32_t encodeCategory(std::string_view cell, size_t index) const;
  void appendWords(std::string_view cell, HostTensor& column);
  void appendPairs(const TableCursor& cursor, std::string_view cell, HostTensor& column);

  std::string layer_;
  TableInput::Kind kind_;
  TensorType type_;
  int64_t firstIndex_;
  std::vector<Scaling> scalings_;
  ClassVocabulary classes_;
  UnseenPolicy unseen_;
  bool hashesMissing_;  // Version 1 of columns.json treats `NA` as a category.
  SkipCounter skipped_;
  std::vector<std::string_view> words_;
};

}  // namespace paddle
