#pragma once

#include <condition_variable>
#include <deque>

#include "paddle/base/ThreadPool.h"
#include "paddle/data/DatasetReader.h"

namespace paddle {

/// Runs a reader of files in the background, about 4 MB of samples ahead of its consumer. The
/// reader's `parallelFor` has a pool of `threads`. Blocks and errors come in the reader's own
/// order.
class PrefetchingReader : public DatasetReader {
 public:
  PrefetchingReader(std::unique_ptr<DatasetReader> reader, int threads);
  ~PrefetchingReader() override;

  std::vector<TensorType> slots() const override { return slots_; }
  LoaderOptions options() const override { return options_; }
  void start(std::optional<uint64_t> interleaveSeed, const std::string& state) override;
  std::optional<int64_t> startNextGroup() override;
  SharedBlock read() override;
  void logWarnings() override { producer_->reader->logWarnings(); }

 private:
  /// All that the background thread uses.
  struct Producer {
    Producer(std::unique_ptr<DatasetReader> own, int threads)
        : reader(std::move(own)), pool(threads) {}

    /// Reads to the end of the pass or group.
    void run(const std::stop_token& stop);

    std::unique_ptr<DatasetReader> reader;
    ThreadPool pool;
    std::mutex mutex;
    std::condition_variable_any changed;
    std::deque<SharedBlock> blocks;
    int64_t footprint = 0;
    bool hasEnded = false;
    std::exception_ptr error;
    std::jthread thread;
  };

  void stopAndDiscard();

  std::vector<TensorType> slots_;
  LoaderOptions options_;
  std::unique_ptr<Producer> producer_;
  std::deque<SharedBlock> taken_;  // From the producer, all at once.
  ForkDetector fork_;
};

}  // namespace paddle
