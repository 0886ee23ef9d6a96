#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

struct XXH3_state_s;

namespace paddle {

/// A streaming XXH3-64 hash, the one that `xxhsum -H3` prints.
class Checksum {
 public:
  Checksum();

  void add(std::string_view bytes);
  uint64_t value() const;

 private:
  struct Deleter {
    void operator()(XXH3_state_s* state) const;
  };

  std::unique_ptr<XXH3_state_s, Deleter> state_;
};

inline uint64_t checksumOf(std::string_view bytes) {
  Checksum checksum;
  checksum.add(bytes);
  return checksum.value();
}

}  // namespace paddle
