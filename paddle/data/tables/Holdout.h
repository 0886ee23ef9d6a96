#pragma once

#include "paddle/data/tables/Layout.h"
#include "paddle/data/tables/NumberParsing.h"

namespace paddle {

/// Chooses a share of a file's rows to test on, by a hash of their content. So a row stays on its
/// side when others come or go, and equal rows are on one side. See doc/reference/file-formats.md.
class Holdout {
 public:
  /// Of no rows.
  Holdout() = default;
  /// Refuses a file that lacks one of the schema's `holdout_columns`.
  Holdout(double share, const Layout& layout, const TableSchema& schema, Decimal decimal);

  bool isEmpty() const { return share_ <= 0; }
  /// `number` is the row's in its file, from 1.
  bool includes(const Cells& cells, int64_t number) const;

  /// Whether a column with this name can count. An index, which has none, changes with the rows.
  static bool mayHash(const std::string& name);

 private:
  struct HashedColumn {
    int32_t position;
    uint64_t seed;
  };

  uint64_t hashOf(std::string_view cell, uint64_t seed) const;

  double share_ = 0;
  bool goesByNumber_ = false;
  Decimal decimal_ = Decimal::kUnknown;
  std::vector<HashedColumn> columns_;
};

}  // namespace paddle
