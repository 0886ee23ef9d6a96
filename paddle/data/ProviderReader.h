#pragma once

#include "paddle/data/DatasetReader.h"
#include "paddle/data/PythonHost.h"

namespace paddle {

/// The dataset reader for a `@provider` function, which runs in the Python child. It prefetches a
/// fixed number of blocks, so the child works during training and its requests never depend on
/// timing.
class ProviderReader : public DatasetReader {
 public:
  /// Runs the provider's init_hook.
  ProviderReader(PythonHost& host, const host::OpenProvider& provider, int32_t batchSize);

  std::vector<TensorType> slots() const override;
  LoaderOptions options() const override;
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  SharedBlock read() override;
  std::string finalState() const override { return finalState_; }

 private:
  void prefetchBlock();

  PythonHost& host_;
  host::ProviderInfo info_;
  int32_t batchSize_;
  int32_t blockSize_ = 0;
  std::deque<std::future<host::Reply>> prefetched_;
  std::string finalState_;
};

}  // namespace paddle
