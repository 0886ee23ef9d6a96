#include "paddle/evaluators/Evaluator.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The CTC collapse of a path: merges repeats, and then removes blanks.
std::vector<int32_t> collapsePath(std::span<const int32_t> path, int64_t emptyLike) {
  std::vector<int32_t> symbols;
  std::ranges::unique_copy(path, std::back_inserter(symbols));
  std::erase(symbols, emptyLike);
  return symbols;
}

/// The Levenshtein distance, keeping one row of the dynamic program.
int editDistance(std::span<const int32_t> a, std::span<const int32_t> b) {
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const int32_t symbol : a) {
    int diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const int best = std::min({row[j] + 1, row[j + 1] + 1, diagonal + (symbol == b[j] ? 0 : 1)});
      diagonal = std::exchange(row[j + 1], best);
    }
  }
  return row.back();
}

/// The edit distance between the best-path CTC decoding and the label, divided by the longer
/// length.
class CtcError : public Evaluator {
 public:
  explicit CtcError(const EvaluatorContext& evaluator)
      : location_(evaluator.location()),
        blank_(evaluator.sized(0).width() - 1),
        predictions_(pin(argmax(evaluator.sized(0)))),
        labels_(pin(evaluator.ids(1))) {
    evaluator.requireLevel(0, SequenceLevel::kSequence);
    evaluator.requireLevel(1, SequenceLevel::kSequence);
  }

  /// As in v1, the kinds of edit follow from the lengths and not from an alignment.
  HostInputs hostInputs() const override { return {predictions_, labels_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor paths = accumulator.onHost(predictions_);
    const HostTensor labels = accumulator.onHost(labels_);
    if (samplesIn(paths) != samplesIn(labels)) {
      fail("{}: it has {} input sequences, but {} labels", location_.describe(), samplesIn(paths),
           samplesIn(labels));
    }
    MetricState& state = accumulator.state();
    for (int64_t i = 0; i < samplesIn(paths); ++i) {
      const std::vector<int32_t> prediction = collapsePath(idsOf(paths, i), blank_);
      const std::span<const int32_t> label = idsOf(labels, i);
      const double distance = editDistance(prediction, label);
      const auto longer = static_cast<double>(std::max(prediction.size(), label.size()));
      const auto surplus = static_cast<double>(std::ssize(prediction) - std::ssize(label));
      state.add(kEdits, fraction(distance, longer));
      state.add(surplus < 0 ? kDeletions : kInsertions, fraction(std::abs(surplus), longer));
      state.add(kSubstitutions, fraction(distance - std::abs(surplus), longer));
      state.add(kWrong, distance > 0 ? 1 : 0);
      state.add(kSequences, 1);
    }
  }

  MetricValues compute(const MetricState& state) const override {
    return {
        {location_.name, mean(state.sum(kEdits), state.sum(kSequences)), MetricValue::kMinimize}};
  }

  MetricValues figures(const MetricState& state) const override {
    const auto rate = [&](Sum sum) { return mean(state.sum(sum), state.sum(kSequences)); };
    return {{"error", rate(kEdits)},
            {"deletion_error", rate(kDeletions)},
            {"insertion_error", rate(kInsertions)},
            {"substitution_error", rate(kSubstitutions)},
            {"sequence_error", rate(kWrong)}};
  }

  std::string report(const MetricState& state) const override {
    const auto rate = [&](Sum sum) { return mean(state.sum(sum), state.sum(kSequences)); };
    return fmt::format(
        "{} error = {:g} deletions error = {:g} insertions error = {:g} substitution error = {:g} "
        "sequence error = {:g}",
        location_.name, rate(kEdits), rate(kDeletions), rate(kInsertions), rate(kSubstitutions),
        rate(kWrong));
  }

 private:
  enum Sum { kEdits, kDeletions, kInsertions, kSubstitutions, kWrong, kSequences };

  SourceLocation location_;
  int64_t blank_;
  ValueId predictions_;  // The best symbol of each step.
  ValueId labels_;
};

const EvaluatorTypes kCtcErrorTypes = {{"ctc_edit_distance", construct<CtcError>}};

}  // namespace
}  // namespace paddle
