#include "paddle/data/PrefetchingReader.h"

#include "paddle/base/Interrupt.h"
#include "paddle/base/SignalsBlocked.h"

namespace paddle {

PrefetchingReader::PrefetchingReader(std::unique_ptr<DatasetReader> reader, int threads)
    : slots_(reader->slots()),
      options_(reader->options()),
      producer_(std::make_unique<Producer>(std::move(reader), threads)) {}

PrefetchingReader::~PrefetchingReader() {
  // A forked child lacks the thread, which may have been in the middle of anything.
  if (fork_.hasForked()) std::ignore = producer_.release();
}

void PrefetchingReader::stopAndDiscard() {
  producer_->thread = {};
  producer_->blocks.clear();
  producer_->footprint = 0;
  producer_->hasEnded = false;
  producer_->error = nullptr;
  taken_.clear();
}

void PrefetchingReader::start(std::optional<uint64_t> interleaveSeed, const std::string& state) {
  stopAndDiscard();
  producer_->reader->start(interleaveSeed, state);
}

std::optional<int64_t> PrefetchingReader::startNextGroup() {
  stopAndDiscard();
  return producer_->reader->startNextGroup();
}

SharedBlock PrefetchingReader::read() {
  if (taken_.empty()) {
    Producer& p = *producer_;
    if (!p.thread.joinable())
      p.thread = threadWithoutSignals([&p](const std::stop_token& stop) { p.run(stop); });
    std::unique_lock lock(p.mutex);
    const auto isReady = [&] { return !p.blocks.empty() || p.hasEnded; };
    while (!p.changed.wait_for(lock, std::chrono::milliseconds(50), isReady)) throwIfInterrupted();
    if (p.blocks.empty() && p.error) std::rethrow_exception(p.error);
    if (p.blocks.empty()) return nullptr;
    taken_.swap(p.blocks);
    p.footprint = 0;
    p.changed.notify_all();
  }
  SharedBlock block = std::move(taken_.front());
  taken_.pop_front();
  return block;
}

void PrefetchingReader::Producer::run(const std::stop_token& stop) {
  constexpr int64_t kMaxFootprint = 2 << 20;
  const ThreadPool::Scope scope(&pool);
  std::exception_ptr failure;
  try {
    while (SharedBlock block = reader->read()) {
      std::unique_lock lock(mutex);
      footprint += footprintOf(*block);
      blocks.push_back(std::move(block));
      changed.notify_all();
      changed.wait(lock, stop, [&] { return footprint < kMaxFootprint; });
      if (stop.stop_requested()) return;
    }
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex);
  error = failure;
  hasEnded = true;
  changed.notify_all();
}

}  // namespace paddle
