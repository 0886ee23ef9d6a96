#pragma once

#include <exception>
#include <map>
#include <span>
#include <vector>

#include "paddle/parameter/Parameter.h"

namespace paddle {

/// A copy of the parameters' values, which are restored if an exception ends its scope. Chunks of
/// zeros take no memory, so the backup of a new machine is free.
class ValuesBackup {
 public:
  explicit ValuesBackup(std::span<Parameter> parameters);
  ~ValuesBackup();
  ValuesBackup(const ValuesBackup&) = delete;
  ValuesBackup& operator=(const ValuesBackup&) = delete;

  bool isZero(size_t index) const { return chunks_[index].empty(); }
  void restore(size_t index) const;

 private:
  using Chunks = std::map<int64_t, std::vector<float>>;  // By the index of their first element.

  std::span<Parameter> parameters_;
  std::vector<Chunks> chunks_;
  int exceptionsBefore_ = std::uncaught_exceptions();
};

}  // namespace paddle
