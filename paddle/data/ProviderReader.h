#pragma once

#include "paddle/data/PythonHost.h"
#include "paddle/data/Reader.h"

namespace paddle {

/// Reads from a `@provider` function in the Python child. A fixed number of blocks is always on
/// order, so the child works ahead while what it is asked never depends on timing.
class ProviderReader : public Reader {
 public:
  /// Runs the provider's init_hook.
  ProviderReader(PythonHost& host, const host::OpenProvider& provider, int32_t batchSize);

  std::vector<Type> slots() const override;
  PoolPolicy policy() const override;
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  std::shared_ptr<const SampleBlock> read() override;
  std::string finalState() const override { return finalState_; }

 private:
  void orderBlock();

  PythonHost& host_;
  host::ProviderInfo info_;
  int32_t batchSize_;
  int32_t blockSize_ = 0;
  std::deque<std::future<host::Reply>> ordered_;
  std::string finalState_;
};

}  // namespace paddle
