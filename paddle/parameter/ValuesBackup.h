#pragma once

#include <exception>
#include <map>
#include <span>
#include <vector>

#include "paddle/parameter/Parameter.h"

namespace paddle {

/// A copy of the parameters' values, which puts them back if an exception ends its scope. Stretches
/// of zeros take no memory, so a new machine's backup is free.
class ValuesBackup {
 public:
  explicit ValuesBackup(std::span<Parameter> parameters);
  ~ValuesBackup();
  ValuesBackup(const ValuesBackup&) = delete;
  ValuesBackup& operator=(const ValuesBackup&) = delete;

  bool isZero(size_t index) const { return pieces_[index].empty(); }
  void restore(size_t index) const;

 private:
  using Pieces = std::map<int64_t, std::vector<float>>;  // By where each starts.

  std::span<Parameter> parameters_;
  std::vector<Pieces> pieces_;
  int exceptionsBefore_ = std::uncaught_exceptions();
};

}  // namespace paddle
