#pragma once

#include <chrono>

#include "paddle/trainer/callbacks/Callback.h"
#include "paddle/trainer/callbacks/TensorBoardWriter.h"

namespace paddle {

/// Writes a run's metrics to metrics.jsonl in its save_dir and, with --tensorboard, to an event
/// file. Only rank 0 writes. The format is in doc/reference/file-formats.md.
///
/// Records up to the point where training starts are kept, and later ones are replaced. No file is
/// touched before the first new record.
class MetricsLogger : public Callback {
 public:
  void onTrainStart(Trainer& trainer) override;
  void onBatchEnd(Trainer& trainer, const BatchEnd& end) override;
  void onPassEnd(Trainer& trainer, const PassEnd& end) override;
  void onTestEnd(Trainer& trainer, const TestEnd& end) override;
  void loadState(const ResumeState& state, const RankState& rank) override;

  /// Whether the file has records from beyond the point where training starts.
  bool dropsRecords() const;

  /// A point in training. Later ones compare greater.
  struct Position {
    static constexpr int64_t kEndOfPass = INT64_MAX - 1;
    static constexpr int64_t kTestAfterPass = INT64_MAX;

    int pass = 0;
    int64_t batch = 0;

    auto operator<=>(const Position&) const = default;
  };

 private:
  void open();
  void append(const char* kind, Position at, const Metrics& metrics);

  bool isEnabled_ = false;  // On rank 0, once training has started.
  Path folder_;
  bool usesTensorBoard_ = false;
  Position start_;
  bool resumesWithTest_ = false;
  std::chrono::steady_clock::time_point startTime_;

  std::optional<File> file_;
  std::optional<TensorBoardWriter> tensorBoard_;
  int64_t stepsBeforePass_ = 0;
  double secondsBeforeStart_ = 0;
};

}  // namespace paddle
