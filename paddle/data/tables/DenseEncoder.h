#pragma once

#include "paddle/data/tables/TableRow.h"

namespace paddle {

inline bool isDense(const TableInput& declared) {
  return declared.kind() == TableInput::NUMBERS || declared.kind() == TableInput::DATE;
}

/// Whether a declaration's encoding needs `means` and `deviations`, and `scalings`.
bool needsMoments(const TableInput& declared);
bool needsScalings(const TableInput& declared);

/// The length of the vector that the columns give.
int64_t denseWidth(const InputSchema& schema);

/// Encodes columns of numbers or dates as a dense vector. First come the columns' scaled values,
/// then their piecewise-linear encodings (Gorishniy et al., 2022), the flags of missing values, and
/// the cycles of dates. doc/reference/file-formats.md has the formulas.
class DenseEncoder {
 public:
  explicit DenseEncoder(const InputSchema& schema);

  /// `input` is the data layer's index in `Table::inputs`. `values` must be zero.
  void encode(const TableRow& row, size_t input, float* values) const;

 private:
  struct Column {
    /// Without a ColumnScaling, a value is (number − shift) × scale.
    double shift = 0;
    double scale = 1;
    std::optional<double> filler;
    // Where its further values are in the vector.
    int64_t firstBin = 0;
    std::optional<int64_t> flag;
    int64_t firstCycle = 0;
  };

  void encodeLinearly(const TableRow& row, size_t input, float* values) const;
  void encodeNumber(size_t index, std::optional<double> number, float* values) const;
  void encodeDate(size_t index, const std::optional<DateTime>& date, float* values) const;

  TableInput declared_;
  std::vector<Column> columns_;
  std::vector<ColumnScaling> scalings_;  // For each column, or for none.
};

}  // namespace paddle
