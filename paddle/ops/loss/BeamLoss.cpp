#include <cmath>
#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The three inputs of one expansion of the beam, on the host.
struct Expansion {
  HostTensor scores;
  HostTensor selected;
  HostTensor gold;

  const std::vector<int32_t>& listStarts() const {
    return scores.sequences.innermost(scores.type.level);
  }
  Range listsOf(int64_t sample) const {
    if (scores.type.level != SequenceLevel::kNested) return {sample, sample + 1};
    return {scores.sequences.firstSubSequences[sample],
            scores.sequences.firstSubSequences[sample + 1]};
  }
};

std::vector<Expansion> expansionsOf(OpContext& context) {
  std::vector<Expansion> expansions;
  for (int i = 0; i < context.inputCount(); i += 3) {
    expansions.push_back(
        {context.inputOnHost(i), context.inputOnHost(i + 1), context.inputOnHost(i + 2)});
    const Expansion& expansion = expansions.back();
    const int64_t samples = samplesIn(expansions[0].scores);
    const int64_t lists = std::ssize(expansion.listStarts()) - 1;
    if (samplesIn(expansion.scores) != samples || expansion.gold.rows() != samples) {
      fail("there are {} samples, but choice {} has scores for {} and {} gold positions", samples,
           expansions.size(), samplesIn(expansion.scores), expansion.gold.rows());
    }
    if (expansion.selected.rows() != lists) {
      fail("choice {} has {} lists of candidates, but selections for {}", expansions.size(), lists,
           expansion.selected.rows());
    }
  }
  return expansions;
}

/// One sample's paths, up to the expansion at which the gold path falls off the beam.
class BeamPaths {
 public:
  BeamPaths(const std::vector<Expansion>& expansions, int64_t sample) {
    for (const Expansion& expansion : expansions) {
      if (!extend(expansion, sample)) break;
    }
    const std::vector<End>& ends = ends_.back();
    const double maxTotal = std::ranges::max(ends, {}, &End::total).total;
    double sum = 0;
    for (const End& end : ends) sum += std::exp(end.total - maxTotal);
    logSum_ = maxTotal + std::log(sum);
  }

  double loss() const { return logSum_ - ends_.back()[gold_].total; }

  /// `gradients` has an entry for the scores of each expansion.
  void addGradients(float dLoss, std::vector<std::vector<float>>& gradients) const {
    for (int64_t path = 0; path < std::ssize(ends_.back()); ++path) {
      const double dTotal = std::exp(ends_.back()[path].total - logSum_) - (path == gold_ ? 1 : 0);
      for (int64_t level = std::ssize(ends_) - 1, at = path; level > 0; --level) {
        gradients[level - 1][ends_[level][at].row] += static_cast<float>(dLoss * dTotal);
        at = ends_[level][at].previous;
      }
    }
  }

 private:
  /// The last candidate of a path, with a back pointer to the one before.
  struct End {
    int64_t row = 0;
    int64_t previous = 0;
    double total = 0;
  };

  /// Returns whether the gold path is still in the beam.
  bool extend(const Expansion& expansion, int64_t sample) {
    const std::vector<End>& before = ends_.back();
    const Range lists = expansion.listsOf(sample);
    if (lists.size() != std::ssize(before)) {
      fail("a sample has {} lists in choice {}, but needs one for each of its {} paths so far",
           lists.size(), ends_.size(), before.size());
    }
    std::vector<End> ends;
    const auto add = [&](int64_t path, int64_t position) {
      const int32_t* start = &expansion.listStarts()[lists.begin + path];
      if (position < 0 || position >= start[1] - start[0]) {
        fail("choice {} names position {} in a list of {} candidates", ends_.size(), position,
             start[1] - start[0]);
      }
      const int64_t row = start[0] + position;
      ends.push_back({row, path, before[path].total + expansion.scores.values[row]});
      return std::ssize(ends) - 1;
    };

    const int32_t goldPosition = expansion.gold.ids[sample];
    std::optional<int64_t> gold;
    for (int64_t path = 0; path < lists.size(); ++path) {
      for (const float selected : rowOf(expansion.selected, lists.begin + path)) {
        if (selected == -1) continue;
        const int64_t position = std::llround(selected);
        const int64_t end = add(path, position);
        if (path == gold_ && position == goldPosition) gold = end;
      }
    }
    gold_ = gold ? *gold : add(gold_, goldPosition);
    ends_.push_back(std::move(ends));
    return gold.has_value();
  }

  std::vector<std::vector<End>> ends_{{End{}}};  // The paths after 0, 1, … expansions.
  int64_t gold_ = 0;                             // An index into `ends_.back()`.
  double logSum_ = 0;
};

struct CrossEntropyOverBeamOp : Op {
  void forward(OpContext& context) const override {
    const std::vector<Expansion> expansions = expansionsOf(context);
    std::vector<float> losses(samplesIn(expansions[0].scores));
    for (int64_t i = 0; i < std::ssize(losses); ++i)
      losses[i] = static_cast<float>(BeamPaths(expansions, i).loss());
    context.writeFromHost(losses, storeIn(context.newOutput(0, std::ssize(losses), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const std::vector<Expansion> expansions = expansionsOf(context);
    const ConstMatrix dy = context.outputGradient();
    const std::vector<float> dLosses = toHost(context.device(), dy.data, dy.size());
    std::vector<std::vector<float>> gradients;
    gradients.reserve(expansions.size());
    for (const Expansion& expansion : expansions) gradients.emplace_back(expansion.scores.rows());
    for (int64_t i = 0; i < dy.rows; ++i)
      BeamPaths(expansions, i).addGradients(dLosses[i], gradients);
    for (int i = 0; i < std::ssize(expansions); ++i) {
      if (context.needsGradient(3 * i))
        context.writeFromHost(gradients[i], context.inputGradient(3 * i));
    }
  }

  bool isDifferentiable(int input) const override { return input % 3 == 0; }
};

}  // namespace

Value crossEntropyOverBeam(const std::vector<Value>& expansions) {
  return emit(CrossEntropyOverBeamOp{}, expansions, {TensorKind::kDense, 1});
}

}  // namespace paddle
