#pragma once

#include "paddle/data/tables/Encoder.h"

namespace paddle {

/// Turns rows into samples, and keeps count of what it has to leave out.
class SampleEncoder {
 public:
  /// `schema` covers at least `slotNames`.
  SampleEncoder(DataConfig data, TableSchema schema, const std::vector<std::string>& slotNames);

  std::vector<Type> types() const;
  /// Only the columns of the slots need be in the file.
  Table open(const std::string& path) const { return {path, data_, schema_, inputs_}; }

  /// Appends the cursor's row to a column for each slot. False if the row is skipped, which one
  /// that is to be predicted for never is.
  bool append(const TableCursor& cursor, std::vector<Column>& columns);
  /// For the end of a pass. Only the first call logs anything.
  void logOmissions();

 private:
  DataConfig data_;
  TableSchema schema_;
  std::vector<InputSchema> inputs_;
  std::vector<Encoder> encoders_;
  Omissions withoutTarget_;
  bool hasLogged_ = false;
};

}  // namespace paddle
