#pragma once

#include "paddle/machine/GradientMachine.h"
#include "paddle/proto/ResumeState.pb.h"
#include "paddle/trainer/Options.h"

namespace paddle {

SavedEvalResults packScores(const EvalResults& scores);
EvalResults unpackScores(const SavedEvalResults& saved);

/// The dots, `Batch=` lines and `Pass=` line of training. Users' scripts read these, so their text
/// is v1's to the space.
class Progress {
 public:
  Progress(GradientMachine& machine, const Options& options)
      : machine_(machine), options_(options) {}

  /// At the end of a log period, returns its scores.
  std::optional<EvalResults> afterBatch(int64_t batch);
  /// Returns the scores of the whole pass.
  EvalResults afterPass(int pass, int64_t batches);
  /// Lets the next message start on a line of its own.
  void endDots();

  void save(ResumeState& state);
  void resume(const ResumeState& state);

 private:
  EvalResults takeRecent();
  void logBatches(int64_t batch, const EvalResults& current);

  GradientMachine& machine_;
  const Options& options_;
  EvalResults logged_;  // Of the pass, up to its last Batch= line.
  EvalResults recent_;  // Since then, but for what the machine still holds.
  bool hasDots_ = false;
};

}  // namespace paddle
