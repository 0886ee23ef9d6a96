#pragma once

#include <memory>

#include "paddle/data/tables/TableRow.h"

namespace paddle {

/// Gathers from the training files what one input's encoding needs: its classes, its vocabulary or
/// the scales of its numbers.
class InputStatistics {
 public:
  struct RowFacts {
    bool isHeldOut = false;    // Such a row may add a class, but affects nothing else.
    bool mayBeHeader = false;  // It is the first of a file, and all words.
  };

  /// Null if the input needs nothing from the rows. Its columns must have been resolved. It may
  /// have no size yet.
  static std::unique_ptr<InputStatistics> create(const InputSchema& input);
  virtual ~InputStatistics() = default;

  /// `input` is the data layer's index in `Table::inputs`.
  virtual void add(const TableRow& row, size_t input, RowFacts facts) = 0;
  /// Whether more rows could change at most how a class is spelled, or what is logged.
  virtual bool isSettled() const { return false; }
  /// Also logs what was found.
  virtual void writeTo(InputSchema& input) = 0;
};

/// Whether the input's class names come from the data.
bool needsClasses(const TableInput& declared);

/// Whether the input hashes its words or categories, whatever the data holds.
bool isAlwaysHashed(const InputSchema& input);

}  // namespace paddle
