#pragma once

#include <deque>
#include <map>

#include "paddle/data/tables/FeatureEncoder.h"
#include "paddle/data/tables/Tokenizer.h"

namespace paddle {

/// Turns rows into samples, with a FeatureEncoder for each slot.
class SampleEncoder {
 public:
  /// `schema` covers at least `slotNames`.
  SampleEncoder(DataConfig data, TableSchema schema, const std::vector<std::string>& slotNames,
                const TokenizerSource& tokenizers);

  std::vector<TensorType> types() const;
  /// Opens a file, which needs only the columns that these slots read.
  Table open(const std::string& path, std::optional<std::string_view> bytes = std::nullopt) const {
    return {path, data_, schema_, inputs_, bytes};
  }

  /// Appends the row to each slot. False if the row is skipped, which never happens in
  /// prediction.
  bool append(const TableRow& row, std::vector<HostTensor>& columns);
  /// Whether `append` leaves some slots empty, for `tokenize`.
  bool hasTokenizers() const { return !tokenizers_.empty(); }
  /// Fills those slots, given all the rows that were appended, and returns them.
  std::vector<const HostTensor*> tokenize(std::span<const TableRow> rows,
                                          std::vector<HostTensor>& columns) const;
  /// Logs what was skipped, at the end of a pass. Only the first call has an effect.
  void logSkipped();

 private:
  DataConfig data_;
  TableSchema schema_;
  std::vector<InputSchema> inputs_;
  std::deque<FeatureEncoder> encoders_;
  std::map<size_t, Tokenizer> tokenizers_;  // By slot.
  SkipCounter withoutTarget_;
  bool hasLogged_ = false;
};

}  // namespace paddle
