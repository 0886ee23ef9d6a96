#pragma once

#include <mutex>

#include "paddle/data/tables/ClassVocabulary.h"
#include "paddle/data/tables/DenseEncoder.h"
#include "paddle/data/tables/Vocabulary.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// Counts the rows or cells that were skipped for one reason, and remembers the first. Several
/// threads may add to it.
class SkipCounter {
 public:
  void add(const TableRow& row, std::string_view cell);
  /// Warns if there were any.
  void log(std::string_view what) const;

 private:
  std::mutex mutex_;
  int64_t count_ = 0;
  std::pair<const Table*, int64_t> firstPlace_;
  std::string first_;
};

/// The feature encoder of one data layer: turns its cells into a slot. It scales numbers and
/// dates, looks up classes, looks up or hashes categories and words, and parses sparse INDEX:VALUE
/// pairs. Several threads may encode at once.
class FeatureEncoder {
 public:
  FeatureEncoder(const InputSchema& schema, const DataConfig& data, bool version1Rules);

  const TensorType& type() const { return type_; }
  /// Encodes the row into `column`. `input` is this layer's index in `Table::inputs`.
  void append(const TableRow& row, size_t input, HostTensor& column);
  /// Whether the row must be skipped, because the model cannot score its unseen class.
  bool skips(const TableRow& row, size_t input);
  void logSkipped() const;

 private:
  /// How to handle a class or a sparse index that training did not have.
  enum class UnseenPolicy { kFail, kIgnored, kScoredAsError, kSkipsRow };

  static UnseenPolicy unseenPolicy(const InputSchema& schema, const DataConfig& data);

  int32_t encodeClass(const TableRow& row, std::string_view cell);
  void appendClasses(const TableRow& row, size_t input, HostTensor& column);
  void appendFromVocabulary(const TableRow& row, size_t input, HostTensor& column) const;
  int32_t bucketOf(uint64_t hash) const;
  /// The category's hash bucket, or −1 for a missing value.
  int32_t encodeCategory(std::string_view cell, size_t index, std::string& buffer) const;
  void appendCategories(const TableRow& row, size_t input, HostTensor& column) const;
  void appendWords(std::string_view cell, HostTensor& column) const;
  void appendCharacterNgrams(std::string_view word, HostTensor& column) const;
  void appendPairs(const TableRow& row, std::string_view cell, HostTensor& column);

  TableInput declared_;
  std::string layer_;
  TableInput::Kind kind_;
  TensorType type_;
  int64_t firstIndex_;
  size_t maxWords_;    // In an n-gram.
  Range charLengths_;  // Of character n-grams.
  std::optional<DenseEncoder> dense_;
  std::optional<Vocabulary> vocabulary_;  // Without one, words and categories are hashed.
  ClassVocabulary classes_;
  bool isOneVsRest_;
  UnseenPolicy unseen_;
  bool hashesMissing_;  // Version 1 of columns.json treats `NA` as a category.
  SkipCounter skipped_;
};

}  // namespace paddle
