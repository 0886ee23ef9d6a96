#pragma once

#include <set>
#include <span>

#include "paddle/proto/Tables.pb.h"

namespace paddle {

/// The subset of the training data's columns that a job reads.
class ColumnSelection {
 public:
  /// Both arguments must outlive it. Before schema inference, `inputs` hold only their
  /// declarations.
  ColumnSelection(std::span<const InputSchema> inputs, const TableSchema& schema);

  std::span<const InputSchema> inputs() const { return inputs_; }
  const TableSchema& schema() const { return *schema_; }
  const std::vector<std::string>& names() const { return names_; }
  bool includes(TableInput::Kind kind) const;

  /// The number of columns in the training files, or 0 before schema inference.
  int32_t fullWidth() const { return inputs_.empty() ? 0 : inputs_[0].table_width(); }
  /// The same without the columns that only other inputs read, such as a label.
  int32_t reducedWidth() const { return fullWidth() - static_cast<int32_t>(unneeded_.size()); }
  /// A column's position once those are removed.
  int32_t reduced(int32_t position) const;

 private:
  std::span<const InputSchema> inputs_;
  const TableSchema* schema_;
  std::vector<std::string> names_;
  std::vector<int32_t> unneeded_;  // Sorted.
};

}  // namespace paddle
