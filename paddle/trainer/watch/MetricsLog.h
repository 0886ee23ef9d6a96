#pragma once

#include <chrono>
#include <optional>

#include "paddle/trainer/watch/EventFile.h"

namespace paddle {

/// A run's curves: metrics.jsonl in its save_dir, and the same for TensorBoard if that is wanted.
/// See doc/reference/file-formats.md.
class MetricsLog {
 public:
  /// A point in training. Later ones compare greater.
  struct Moment {
    static constexpr int64_t kEndOfPass = INT64_MAX - 1;
    static constexpr int64_t kTestAfterPass = INT64_MAX;

    int pass = 0;
    int64_t batch = 0;

    auto operator<=>(const Moment&) const = default;
  };

  /// What the folder has on record up to `start` stays, and what came after it is replaced. No file
  /// is touched before the first new record.
  MetricsLog(Path saveDir, Moment start, bool withEvents);

  /// Whether there are records after `start`.
  bool dropsRecords() const;

  /// Of the batches since the last such record.
  void addBatches(Moment at, int64_t samples, const MetricValues& measures);
  void addPass(int pass, int64_t batches, int64_t samples, const MetricValues& measures);
  void addTest(Moment at, int64_t samples, const MetricValues& measures);

 private:
  void open();
  void add(const char* kind, Moment at, int64_t samples, const MetricValues& measures);

  Path folder_;
  Moment start_;
  bool withEvents_;
  std::optional<File> file_;
  std::optional<EventFile> events_;
  int64_t stepsBeforePass_ = 0;
  double secondsBeforeStart_ = 0;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

}  // namespace paddle
