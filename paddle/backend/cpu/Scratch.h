#pragma once

#include <cstdint>

namespace paddle::cpu {

/// Aligned working memory with unspecified contents, for the length of a scope. Each thread keeps a
/// stack of arrays, so a kernel that has run before allocates nothing.
class Scratch {
 public:
  explicit Scratch(int64_t floats);
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  float* data() const { return data_; }

 private:
  float* data_;
};

}  // namespace paddle::cpu
