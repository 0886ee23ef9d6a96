#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

/// Numbers a table's distinct rows in order of first appearance, with open addressing. Its size
/// follows the batch and not the table, so it stays in cache.
class RowNumbering {
 public:
  /// The rows will be listed in `rows`, each at its number.
  void restart(int64_t mostRows, int32_t* rows) {
    shift_ = std::countl_zero(static_cast<uint32_t>(2 * mostRows + 1));
    numbers_.assign(size_t{1} << (32 - shift_), -1);
    rows_ = rows;
    count_ = 0;
  }

  int32_t count() const { return count_; }

  int32_t numberOf(int32_t row) {
    int32_t& number = numbers_[slotOf(row)];
    if (number >= 0) return number;
    rows_[count_] = row;
    return number = count_++;
  }

  /// -1 if the row has not appeared.
  int32_t find(int32_t row) const { return numbers_[slotOf(row)]; }

 private:
  size_t slotOf(int32_t row) const {
    size_t slot = static_cast<uint32_t>(row) * 0x85EBCA6BU >> shift_;
    while (numbers_[slot] >= 0 && rows_[numbers_[slot]] != row)
      slot = (slot + 1) & (numbers_.size() - 1);
    return slot;
  }

  std::vector<int32_t> numbers_;
  int shift_ = 0;
  int32_t* rows_ = nullptr;
  int32_t count_ = 0;
};

}  // namespace paddle
