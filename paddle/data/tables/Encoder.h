#pragma once

#include "paddle/data/tables/Classes.h"
#include "paddle/data/tables/TableCursor.h"
#include "paddle/tensor/Batch.h"

namespace paddle {

/// Turns the cells of one input into its slot.
class Encoder {
 public:
  Encoder(const InputSchema& schema, const DataConfig& data, bool version1Rules);

  const Type& type() const { return type_; }
  /// Appends the cursor's sample. `input` is this one's place among the table's.
  void append(const TableCursor& cursor, size_t input, Column& column);
  /// Whether the sample must be left out, since the model cannot score its class.
  bool skips(const TableCursor& cursor, size_t input);
  void logOmissions() const;

 private:
  /// What becomes of a class or an index that training did not have.
  enum class Unseen { kRefused, kIgnored, kScoredAsError, kSkipsRow };

  static Unseen treatmentOfUnseen(const InputSchema& schema, const DataConfig& data);

  /// A column's value is (number − shift) × scale.
  struct Scaling {
    double shift = 0;
    double scale = 1;
    std::optional<double> missing;
  };

  float valueOf(std::string_view cell, size_t index, Decimal decimal) const;
  int32_t classOf(const TableCursor& cursor, std::string_view cell);
  int32_t hashOf(std::string_view text, uint64_t seed) const;
  /// −1 for a cell that is empty, or `NA` and the like.
  int32_t categoryOf(std::string_view cell, size_t index) const;
  void appendWords(std::string_view cell, Column& column);
  void appendPairs(const TableCursor& cursor, std::string_view cell, Column& column);

  std::string layer_;
  TableInput::Kind kind_;
  Type type_;
  int64_t firstIndex_;
  std::vector<Scaling> scalings_;
  Classes classes_;
  Unseen unseen_;
  bool hashesGaps_;  // Version 1 took `NA` for a category.
  Omissions omissions_;
  std::vector<std::string_view> words_;
};

}  // namespace paddle
