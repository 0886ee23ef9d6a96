#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

/// Numbers the distinct rows of an embedding table that a batch uses, in order of first appearance.
/// It is a hash map with open addressing, sized by the batch so that it stays in cache.
class RowNumbering {
 public:
  /// Forgets all rows. From here on, row number i is written to `rows[i]`.
  void restart(int64_t maxRows, int32_t* rows) {
    shift_ = std::countl_zero(static_cast<uint32_t>(2 * maxRows + 1));
    numbers_.assign(size_t{1} << (32 - shift_), -1);
    rows_ = rows;
    count_ = 0;
  }

  int32_t count() const { return count_; }

  int32_t numberOf(int32_t row) {
    int32_t& number = numbers_[bucketOf(row)];
    if (number >= 0) return number;
    rows_[count_] = row;
    return number = count_++;
  }

  /// -1 if the row has not appeared.
  int32_t find(int32_t row) const { return numbers_[bucketOf(row)]; }

 private:
  size_t bucketOf(int32_t row) const {
    size_t bucket = static_cast<uint32_t>(row) * 0x85EBCA6BU >> shift_;
    while (numbers_[bucket] >= 0 && rows_[numbers_[bucket]] != row)
      bucket = (bucket + 1) & (numbers_.size() - 1);
    return bucket;
  }

  std::vector<int32_t> numbers_;
  int shift_ = 0;
  int32_t* rows_ = nullptr;
  int32_t count_ = 0;
};

}  // namespace paddle
