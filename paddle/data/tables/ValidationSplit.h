#pragma once

#include "paddle/data/tables/NumberParsing.h"
#include "paddle/data/tables/TableLayout.h"

namespace paddle {

/// The validation split: holds out a fraction of a file's rows for testing, by a hash of their
/// content. So a row stays on its side when others are added or removed, and duplicates are on the
/// same side. The schema's `holdout` may have it hash only the columns that name a group, or hold
/// out the latest rows. See doc/reference/file-formats.md.
class ValidationSplit {
 public:
  /// Holds out nothing.
  ValidationSplit() = default;
  /// Fails if the file lacks one of the schema's `holdout_columns`.
  ValidationSplit(double fraction, const TableLayout& layout, const TableSchema& schema,
                  Decimal decimal);

  bool isEmpty() const { return fraction_ <= 0; }
  /// For a holdout by time: the column, and the time from which on rows are held out.
  std::optional<int32_t> timePosition() const {
    return isByTime_ ? std::optional(columns_[0].position) : std::nullopt;
  }
  double firstTime() const { return firstTime_; }
  /// For the others: whether the row is held out. `number` is its number in the file, from 1.
  bool includes(std::span<const std::string_view> cells, int64_t number) const;

  /// The columns that `includes` reads.
  std::set<int32_t> positions() const;

  /// Whether a column with this name may be hashed. An unnamed one is usually a row index, which
  /// changes as rows are added.
  static bool mayHash(const std::string& name);

  DateOrder dateOrder = UNKNOWN_ORDER;  // Of the time column.

 private:
  struct HashedColumn {
    int32_t position;
    uint64_t seed;
  };

  uint64_t hashOf(std::string_view cell, uint64_t seed) const;

  double fraction_ = 0;
  bool hashesRowNumber_ = false;
  bool isByGroup_ = false;
  bool isByTime_ = false;
  double firstTime_ = 0;
  Decimal decimal_ = Decimal::kUnknown;
  std::vector<HashedColumn> columns_;
};

}  // namespace paddle
