#pragma once

#include <exception>

#include "paddle/data/Blocks.h"
#include "paddle/data/tables/SampleEncoder.h"
#include "paddle/data/tables/TableCursor.h"

namespace paddle {

// Parallel parsing. Only splitting a file into rows must be done in order. So a thread copies some
// rows, and encodes them while another thread copies the next.

/// Copies of consecutive rows of a file.
class CopiedRows {
 public:
  /// Replaces them with about 64 KB of further rows. Returns false if the file has ended or failed.
  bool read(TableCursor& cursor);

  /// Calls `visit(TableRow)` for each, and then throws the error that ended the reading, if any.
  template <class Visit>
  void forEach(const Visit& visit) const {
    std::span<const std::string_view> cells = cells_;
    for (const TableRow& place : rows_) {
      visit(place.withCells(cells.first(place.cells().size())));
      cells = cells.subspan(place.cells().size());
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void reserveText(size_t bytes, size_t cellCount);

  std::vector<TableRow> rows_;
  std::vector<char> text_;
  Cells cells_;  // May go on beyond those of the rows.
  std::exception_ptr error_;
};

/// The samples of such rows. An error waits until the samples before it have been taken.
class TableChunk {
 public:
  /// Encodes the rows that are on the wanted side of the validation split.
  void encode(const CopiedRows& rows, const Table& table, SampleEncoder& encoder, bool heldOut);

  /// Moves samples to `block` until it has `maxSamples` or at least `maxItems` numbers, and returns
  /// whether it has. If the chunk runs out first and ends in an error, that is thrown.
  bool moveTo(KeyedBlock& block, int32_t maxSamples, int64_t maxItems);

 private:
  KeyedBlock samples_;
  std::vector<int64_t> itemsBefore_{0};  // For each sample, and then the total.
  int32_t taken_ = 0;
  std::exception_ptr error_;
};

}  // namespace paddle
