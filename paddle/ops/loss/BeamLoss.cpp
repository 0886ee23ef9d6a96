#include "paddle/ops/loss/BeamLoss.h"

#include <cmath>
#include <optional>

#include "paddle/graph/OpContext.h"
#include "paddle/tensor/ColumnViews.h"

namespace paddle {
namespace {

struct Choice {
  Column scores;
  Column selected;
  Column gold;

  const std::vector<int32_t>& listStarts() const {
    return scores.sequences.innermost(scores.type.level);
  }
  Range listsOf(int64_t sample) const {
    if (scores.type.level != Level::kNested) return {sample, sample + 1};
    return {scores.sequences.firstSubs[sample], scores.sequences.firstSubs[sample + 1]};
  }
};

std::vector<Choice> choicesOf(OpContext& context) {
  std::vector<Choice> choices;
  for (int i = 0; i < context.inputCount(); i += 3) {
    choices.push_back(
        {context.inputOnHost(i), context.inputOnHost(i + 1), context.inputOnHost(i + 2)});
    const Choice& choice = choices.back();
    const int64_t samples = samplesIn(choices[0].scores);
    const int64_t lists = std::ssize(choice.listStarts()) - 1;
    if (samplesIn(choice.scores) != samples || choice.gold.rows() != samples) {
      fail("there are {} samples, but choice {} has scores for {} and {} gold positions", samples,
           choices.size(), samplesIn(choice.scores), choice.gold.rows());
    }
    if (choice.selected.rows() != lists) {
      fail("choice {} has {} lists of candidates, but selections for {}", choices.size(), lists,
           choice.selected.rows());
    }
  }
  return choices;
}

/// One sample's paths, up to the choice at which the gold one leaves the beam.
class Paths {
 public:
  Paths(const std::vector<Choice>& choices, int64_t sample) {
    for (const Choice& choice : choices) {
      if (!extend(choice, sample)) break;
    }
    const std::vector<End>& ends = ends_.back();
    const double most = std::ranges::max(ends, {}, &End::total).total;
    double sum = 0;
    for (const End& end : ends) sum += std::exp(end.total - most);
    logSum_ = most + std::log(sum);
  }

  double cost() const { return logSum_ - ends_.back()[gold_].total; }

  /// `gradients` has one for the scores of each choice.
  void addGradients(float dCost, std::vector<std::vector<float>>& gradients) const {
    for (int64_t path = 0; path < std::ssize(ends_.back()); ++path) {
      const double share = std::exp(ends_.back()[path].total - logSum_) - (path == gold_ ? 1 : 0);
      for (int64_t level = std::ssize(ends_) - 1, at = path; level > 0; --level) {
        gradients[level - 1][ends_[level][at].row] += static_cast<float>(dCost * share);
        at = ends_[level][at].previous;
      }
    }
  }

 private:
  /// A path, by its last candidate.
  struct End {
    int64_t row = 0;
    int64_t previous = 0;
    double total = 0;
  };

  /// Returns whether the gold path is still in the beam.
  bool extend(const Choice& choice, int64_t sample) {
    const std::vector<End>& before = ends_.back();
    const Range lists = choice.listsOf(sample);
    if (lists.size() != std::ssize(before)) {
      fail("a sample has {} lists in choice {}, but needs one for each of its {} paths so far",
           lists.size(), ends_.size(), before.size());
    }
    std::vector<End> ends;
    const auto add = [&](int64_t path, int64_t position) {
      const int32_t* start = &choice.listStarts()[lists.begin + path];
      if (position < 0 || position >= start[1] - start[0]) {
        fail("choice {} names position {} in a list of {} candidates", ends_.size(), position,
             start[1] - start[0]);
      }
      const int64_t row = start[0] + position;
      ends.push_back({row, path, before[path].total + choice.scores.values[row]});
      return std::ssize(ends) - 1;
    };

    const int32_t goldPosition = choice.gold.ids[sample];
    std::optional<int64_t> gold;
    for (int64_t path = 0; path < lists.size(); ++path) {
      for (const float selected : rowOf(choice.selected, lists.begin + path)) {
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

  std::vector<std::vector<End>> ends_{{End{}}};  // After no choice, one choice, and so on.
  int64_t gold_ = 0;                             // Among the last of those.
  double logSum_ = 0;
};

struct BeamCostOp : Op {
  void forward(OpContext& context) const override {
    const std::vector<Choice> choices = choicesOf(context);
    std::vector<float> costs(samplesIn(choices[0].scores));
    for (int64_t i = 0; i < std::ssize(costs); ++i)
      costs[i] = static_cast<float>(Paths(choices, i).cost());
    context.writeFromHost(costs, storeIn(context.newOutput(0, std::ssize(costs), 1, nullptr)));
  }

  void backward(OpContext& context) const override {
    const std::vector<Choice> choices = choicesOf(context);
    const ConstMatrix dy = context.outputGradient();
    const std::vector<float> dCosts = toHost(context.device(), dy.data, dy.size());
    std::vector<std::vector<float>> gradients;
    gradients.reserve(choices.size());
    for (const Choice& choice : choices) gradients.emplace_back(choice.scores.rows());
    for (int64_t i = 0; i < dy.rows; ++i) Paths(choices, i).addGradients(dCosts[i], gradients);
    for (int i = 0; i < std::ssize(choices); ++i) {
      if (context.wantsGradient(3 * i))
        context.writeFromHost(gradients[i], context.inputGradient(3 * i));
    }
  }

  bool passesGradientTo(int input) const override { return input % 3 == 0; }
};

}  // namespace

Value crossEntropyOverBeam(const std::vector<Value>& choices) {
  return emit(BeamCostOp{}, choices, {Kind::kDense, 1});
}

}  // namespace paddle
