#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace paddle {

/// A progress bar in the terminal's status line:
///
///     pass 2 ██████████░░░░░░░░░░  48%  61,204 samples/s  cost 0.3127  0:12 left
class ProgressBar {
 public:
  explicit ProgressBar(bool isShown) : isShown_(isShown) {}
  ~ProgressBar() { showActivity(""); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  /// `passesAfter` more passes will follow. A resumed pass starts with `samplesDone` samples.
  void startPass(std::string title, int64_t passesAfter, int64_t samplesDone = 0);
  /// `samplesLeft` is what remains of this pass. If it is unknown, the last pass's size is used.
  void addBatch(int64_t samples, std::optional<int64_t> samplesLeft);
  /// `cost` is the sum over the batches that have been added since the last call.
  void addCost(double cost);
  /// Shows a word such as "testing" in place of the bar, until the next batch.
  void showActivity(const std::string& activity);

 private:
  using Clock = std::chrono::steady_clock;

  /// A pass's clock starts after its first batch, which may have waited long for the shuffle
  /// buffer.
  struct Pass {
    std::string title;
    int64_t passesAfter = 0;
    int64_t samples = 0;
    int64_t skipped = 0;
    int64_t timedFrom = 0;  // In samples.
    std::optional<Clock::time_point> firstBatch;
    Clock::time_point lastBatch;
    double cost = 0;
    int64_t costed = 0;  // The samples that `cost` covers.
  };

  std::string text() const;

  bool isShown_;
  Pass pass_;
  std::optional<int64_t> passSize_;
  double secondsBetweenPasses_ = 0;  // For testing, saving and filling the shuffle buffer.
  std::optional<Clock::time_point> endOfLastPass_;
  Clock::time_point nextDraw_;
};

}  // namespace paddle
