#include "paddle/ops/detection/MultiBoxLoss.h"

#include <cmath>
#include <limits>
#include <queue>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Classification.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/tensor/ColumnViews.h"

namespace paddle {
namespace {

constexpr int32_t kNoObject = -1;
constexpr float kTouching = 1e-6;  // An overlap up to this counts as none.

struct Pairing {
  float overlap = 0;
  int32_t prior = 0;
  int32_t object = kNoObject;

  /// Whether it is worse. Ties go to the lower prior, and then to the lower object.
  bool operator<(const Pairing& other) const {
    return std::tie(overlap, other.prior, other.object) < std::tie(other.overlap, prior, object);
  }
};

/// For each prior: its largest overlap, and the object that it matches, if any.
std::vector<Pairing> matchPriors(const std::vector<Prior>& priors,
                                 const std::vector<Object>& objects, float leastOverlap) {
  std::vector<Pairing> matches(priors.size());
  std::vector<Pairing> pairs;
  for (int32_t prior = 0; prior < std::ssize(priors); ++prior) {
    Pairing& best = matches[prior] = {.prior = prior};
    for (int32_t object = 0; object < std::ssize(objects); ++object) {
      const Pairing pair{overlap(priors[prior].box, objects[object].box), prior, object};
      if (pair.overlap <= kTouching) continue;
      pairs.push_back(pair);
      if (pair.overlap > best.overlap) best = pair;
    }
    if (best.overlap < leastOverlap) best.object = kNoObject;
  }

  // Each object claims one prior, however little they overlap.
  std::vector<bool> isClaimed(priors.size());
  std::vector<bool> hasClaimed(objects.size());
  std::priority_queue<Pairing> queue({}, std::move(pairs));
  for (size_t waiting = objects.size(); waiting > 0 && !queue.empty(); queue.pop()) {
    const Pairing& pair = queue.top();
    if (isClaimed[pair.prior] || hasClaimed[pair.object]) continue;
    isClaimed[pair.prior] = hasClaimed[pair.object] = true;
    matches[pair.prior].object = pair.object;
    --waiting;
  }
  return matches;
}

/// The derivatives of a batch's summed losses. Few elements of an input have one.
struct Slopes : OpState {
  struct Element {
    int64_t place = 0;
    float slope = 0;
  };

  std::vector<Element> ofOffsets;
  std::vector<Element> ofLogits;
  int64_t matchCount = 0;
};

struct MultiBoxLossOp : Op {
  enum Input { kPriors, kObjects, kOffsets, kLogits, kProbabilities };
  enum Output { kShares, kTotal };

  MultiBoxLossOp(const BoxPredictions& predictions, const MatchRules& given)
      : classCount(predictions.classCount), background(predictions.background), rules(given) {}

  struct HostInputs {
    std::vector<Prior> priors;
    Column label;
    Column offsets;
    Column probabilities;  // A row for each prior of each image.
  };

  void forward(OpContext& context) const override {
    checkSameRows(context.input(kOffsets), context.input(kLogits));
    const HostInputs x{priorsIn(context.inputOnHost(kPriors)), context.inputOnHost(kObjects),
                       context.inputOnHost(kOffsets), context.inputOnHost(kProbabilities)};
    const int64_t images = x.offsets.rows();
    if (samplesIn(x.label) != images)
      fail("this batch has {} images, but {} sequences of objects", images, samplesIn(x.label));

    Slopes& slopes = context.state<Slopes>();
    slopes.ofOffsets.clear();
    slopes.ofLogits.clear();
    slopes.matchCount = 0;
    std::vector<float> shares(images);
    for (int64_t image = 0; image < images; ++image) shares[image] = lossOf(image, x, slopes);
    for (float& share : shares) share /= divisor(slopes);

    const SequenceOffsets* sequences = context.input(kOffsets).sequences;
    const auto total = static_cast<float>(std::accumulate(shares.begin(), shares.end(), 0.0));
    context.writeFromHost(shares, storeIn(context.newOutput(kShares, images, 1, sequences)));
    context.run(kernel::Fill{total, storeIn(context.newOutput(kTotal, images, 1, sequences))});
  }

  void backward(OpContext& context) const override {
    const Slopes& slopes = context.state<Slopes>();
    const ConstMatrix dy = context.outputGradient(kShares);
    const std::vector<float> weights = toHost(context.device(), dy.data, dy.rows);
    for (const Input input : {kOffsets, kLogits}) {
      if (!context.wantsGradient(input)) continue;
      const OutputView dx = context.inputGradient(input);
      std::vector<float> gradient(dx.size());
      for (const auto& [place, slope] : input == kOffsets ? slopes.ofOffsets : slopes.ofLogits)
        gradient[place] = weights[place / dx.cols] * slope / divisor(slopes);
      context.writeFromHost(gradient, dx);
    }
  }

  bool passesGradientTo(int input) const override { return input == kOffsets || input == kLogits; }

  static float divisor(const Slopes& slopes) {
    return static_cast<float>(std::max<int64_t>(slopes.matchCount, 1));
  }

  float lossOf(int64_t image, const HostInputs& x, Slopes& slopes) const {
    const std::vector<Object> objects = objectsIn(x.label, image);
    for (const Object& object : objects) {
      if (object.category < classCount) continue;
      fail("its label has the class {}, but num_classes is {}", object.category, classCount);
    }

    const int64_t firstRow = image * std::ssize(x.priors);
    double loss = 0;
    int64_t matchCount = 0;
    std::vector<std::pair<float, int64_t>> negatives;  // The hardest sort first.
    for (const Pairing& match : matchPriors(x.priors, objects, rules.leastOverlap)) {
      const int64_t row = firstRow + match.prior;
      if (match.object != kNoObject) {
        const Object& object = objects[match.object];
        loss += boxLoss(x.offsets, row, x.priors[match.prior].encode(object.box), slopes);
        loss += classLoss(x.probabilities, row, object.category, slopes);
        ++matchCount;
      } else if (match.overlap < rules.negativeOverlap) {
        negatives.emplace_back(-likeliestObject(rowOf(x.probabilities, row)), row);
      }
    }
    const int64_t kept = negativesFor(matchCount, std::ssize(negatives));
    std::ranges::partial_sort(negatives, negatives.begin() + kept);
    for (int64_t i = 0; i < kept; ++i)
      loss += classLoss(x.probabilities, negatives[i].second, background, slopes);
    slopes.matchCount += matchCount;
    return static_cast<float>(loss);
  }

  /// A ratio of 0.7 is a little less as a float, and must still give 7 for 10 matches.
  int64_t negativesFor(int64_t matchCount, int64_t candidates) const {
    constexpr double kSlack = 1.0 + std::numeric_limits<float>::epsilon();
    const double wanted = static_cast<double>(matchCount) * rules.negativesPerMatch * kSlack;
    return wanted < static_cast<double>(candidates) ? static_cast<int64_t>(wanted) : candidates;
  }

  float likeliestObject(std::span<const float> p) const {
    float best = 0;
    for (int32_t i = 0; i < classCount; ++i) best = i == background ? best : std::max(best, p[i]);
    return best;
  }

  static float boxLoss(const Column& offsets, int64_t row,
                       const std::array<float, Prior::kOffsets>& targets, Slopes& slopes) {
    float loss = 0;
    int64_t place = row * Prior::kOffsets;
    for (const float target : targets) {
      const float error = offsets.values[place] - target;
      loss += std::abs(error) < 1 ? error * error / 2 : std::abs(error) - 0.5F;
      slopes.ofOffsets.push_back({place++, std::clamp(error, -1.F, 1.F)});
    }
    return loss;
  }

  float classLoss(const Column& probabilities, int64_t row, int32_t wanted, Slopes& slopes) const {
    const std::span<const float> p = rowOf(probabilities, row);
    for (int32_t i = 0; i < classCount; ++i)
      slopes.ofLogits.push_back({row * classCount + i, i == wanted ? p[i] - 1 : p[i]});
    return -std::log(p[wanted]);
  }

  int32_t classCount;
  int32_t background;
  MatchRules rules;
};

}  // namespace

MultiBoxLoss multiBoxLoss(const BoxPredictions& predictions, Value objects,
                          const MatchRules& rules) {
  const Value probabilities = softmax(withRowsOf(predictions.classCount, predictions.logits));
  const Type column = predictions.offsets.type().dense(1);
  const std::vector<Value> outputs = objects.graph->addNode(
      std::make_shared<MultiBoxLossOp>(predictions, rules),
      {predictions.priors, objects, predictions.offsets, predictions.logits, probabilities},
      {column, column});
  return {outputs[MultiBoxLossOp::kShares], outputs[MultiBoxLossOp::kTotal]};
}

}  // namespace paddle
