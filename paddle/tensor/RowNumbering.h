#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace paddle {

/// Numbers the distinct rows of an embedding table that a batch uses, in order of first appearance.
/// It is a hash map with open addressing, sized by the batch so that it stays in cache. Rows must
/// not be negative.
class RowNumbering {
 public:
  /// Forgets all rows. From here on, row number i is written to `rows[i]`.
  void restart(int64_t maxRows, int32_t* rows) {
    shift_ = std::countl_zero(static_cast<uint32_t>(2 * maxRows + 1));
    buckets_.assign(size_t{1} << (32 - shift_), {});
    rows_ = rows;
    count_ = 0;
  }

  int32_t count() const { return static_cast<int32_t>(count_); }

  /// It has no branch on whether the row is new, which would often be mispredicted.
  int32_t numberOf(int32_t row) {
    Bucket& bucket = buckets_[bucketOf(row)];
    const int32_t isNew = bucket.number >> 31;  // All bits, or none.
    const int32_t number = (isNew & count()) | (~isNew & bucket.number);
    count_ -= isNew;
    bucket = {row, number};
    rows_[number] = row;
    return number;
  }

  /// -1 if the row has not appeared.
  int32_t find(int32_t row) const { return buckets_[bucketOf(row)].number; }

 private:
  struct Bucket {
    int32_t row = -1;
    int32_t number = -1;
  };

  size_t bucketOf(int32_t row) const {
    size_t index = static_cast<uint32_t>(row) * 0x85EBCA6BU >> shift_;
    // One comparison: the bucket is neither this row's, which gives 0, nor empty, which is
    // negative.
    while ((buckets_[index].row ^ row) > 0) index = (index + 1) & (buckets_.size() - 1);
    return index;
  }

  std::vector<Bucket> buckets_;
  int32_t* rows_ = nullptr;
  // These two stay in registers, since a store of an int32_t cannot change them.
  int64_t shift_ = 0;
  int64_t count_ = 0;
};

}  // namespace paddle
