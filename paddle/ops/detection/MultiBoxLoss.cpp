#include <cmath>
#include <limits>
#include <queue>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/ops/detection/Ssd.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

constexpr int32_t kNoObject = -1;
constexpr float kMinIou = 1e-6;  // An IoU up to this counts as no overlap.

struct Match {
  float overlap = 0;
  int32_t prior = 0;
  int32_t object = kNoObject;

  /// Orders by IoU. Ties go to the lower prior, and then to the lower object.
  bool operator<(const Match& other) const {
    return std::tie(overlap, other.prior, other.object) < std::tie(other.overlap, prior, object);
  }
};

/// For each prior: its largest IoU, and the object that it matches, if any.
std::vector<Match> matchPriors(const std::vector<Prior>& priors, const std::vector<Object>& objects,
                               float positiveIou) {
  std::vector<Match> matches(priors.size());
  std::vector<Match> pairs;
  for (int32_t prior = 0; prior < std::ssize(priors); ++prior) {
    Match& best = matches[prior] = {.prior = prior};
    for (int32_t object = 0; object < std::ssize(objects); ++object) {
      const Match pair{iou(priors[prior].box, objects[object].box), prior, object};
      if (pair.overlap <= kMinIou) continue;
      pairs.push_back(pair);
      if (pair.overlap > best.overlap) best = pair;
    }
    if (best.overlap < positiveIou) best.object = kNoObject;
  }

  // Greedy bipartite matching: each object gets one prior, however low their IoU.
  std::vector<bool> isClaimed(priors.size());
  std::vector<bool> hasClaimed(objects.size());
  std::priority_queue<Match> queue({}, std::move(pairs));
  for (size_t waiting = objects.size(); waiting > 0 && !queue.empty(); queue.pop()) {
    const Match& pair = queue.top();
    if (isClaimed[pair.prior] || hasClaimed[pair.object]) continue;
    isClaimed[pair.prior] = hasClaimed[pair.object] = true;
    matches[pair.prior].object = pair.object;
    --waiting;
  }
  return matches;
}

/// The gradients of the batch's summed loss, as sparse lists that the forward pass saves.
struct LossGradients : OpState {
  struct Element {
    int64_t index = 0;
    float value = 0;
  };

  std::vector<Element> dOffsets;
  std::vector<Element> dLogits;
  int64_t matchCount = 0;
};

struct MultiBoxLossOp : Op {
  enum Input { kPriors, kObjects, kOffsets, kLogits, kProbabilities };
  enum Output { kPerImage, kTotal };

  MultiBoxLossOp(const BoxPredictions& predictions, const MatchSettings& given)
      : classCount(predictions.classCount), background(predictions.background), settings(given) {}

  struct HostInputs {
    std::vector<Prior> priors;
    HostTensor label;
    HostTensor offsets;
    HostTensor probabilities;  // A row for each prior of each image.
  };

  void forward(OpContext& context) const override {
    checkSameRows(context.input(kOffsets), context.input(kLogits));
    const HostInputs x{parsePriors(context.inputOnHost(kPriors)), context.inputOnHost(kObjects),
                       context.inputOnHost(kOffsets), context.inputOnHost(kProbabilities)};
    const int64_t images = x.offsets.rows();
    if (samplesIn(x.label) != images)
      fail("this batch has {} images, but {} sequences of objects", images, samplesIn(x.label));

    LossGradients& gradients = context.state<LossGradients>();
    gradients.dOffsets.clear();
    gradients.dLogits.clear();
    gradients.matchCount = 0;
    std::vector<float> perImage(images);
    for (int64_t image = 0; image < images; ++image) perImage[image] = lossOf(image, x, gradients);
    for (float& imageLoss : perImage) imageLoss /= divisor(gradients);

    const SequenceOffsets* sequences = context.input(kOffsets).sequences;
    const auto total = static_cast<float>(std::accumulate(perImage.begin(), perImage.end(), 0.0));
    context.writeFromHost(perImage, storeIn(context.newOutput(kPerImage, images, 1, sequences)));
    context.run(kernel::Fill{total, storeIn(context.newOutput(kTotal, images, 1, sequences))});
  }

  void backward(OpContext& context) const override {
    const LossGradients& gradients = context.state<LossGradients>();
    const ConstMatrix dy = context.outputGradient(kPerImage);
    const std::vector<float> weights = toHost(context.device(), dy.data, dy.rows);
    for (const Input input : {kOffsets, kLogits}) {
      if (!context.needsGradient(input)) continue;
      const OutputView dx = context.inputGradient(input);
      std::vector<float> gradient(dx.size());
      for (const auto& [index, value] : input == kOffsets ? gradients.dOffsets : gradients.dLogits)
        gradient[index] = weights[index / dx.cols] * value / divisor(gradients);
      context.writeFromHost(gradient, dx);
    }
  }

  bool isDifferentiable(int input) const override { return input == kOffsets || input == kLogits; }

  static float divisor(const LossGradients& gradients) {
    return static_cast<float>(std::max<int64_t>(gradients.matchCount, 1));
  }

  float lossOf(int64_t image, const HostInputs& x, LossGradients& gradients) const {
    const std::vector<Object> objects = parseObjects(x.label, image);
    for (const Object& object : objects) {
      if (object.category < classCount) continue;
      fail("its label has the class {}, but num_classes is {}", object.category, classCount);
    }

    const int64_t firstRow = image * std::ssize(x.priors);
    double loss = 0;
    int64_t matchCount = 0;
    std::vector<std::pair<float, int64_t>> negatives;  // Hard negative mining sorts these.
    for (const Match& match : matchPriors(x.priors, objects, settings.positiveIou)) {
      const int64_t row = firstRow + match.prior;
      if (match.object != kNoObject) {
        const Object& object = objects[match.object];
        loss += boxLoss(x.offsets, row, x.priors[match.prior].encode(object.box), gradients);
        loss += classLoss(x.probabilities, row, object.category, gradients);
        ++matchCount;
      } else if (match.overlap < settings.negativeIou) {
        negatives.emplace_back(-maxForegroundScore(rowOf(x.probabilities, row)), row);
      }
    }
    const int64_t kept = negativesFor(matchCount, std::ssize(negatives));
    std::ranges::partial_sort(negatives, negatives.begin() + kept);
    for (int64_t i = 0; i < kept; ++i)
      loss += classLoss(x.probabilities, negatives[i].second, background, gradients);
    gradients.matchCount += matchCount;
    return static_cast<float>(loss);
  }

  /// The number of negatives to keep. 0.7 rounds down as a float, and must still give 7 for 10
  /// matches.
  int64_t negativesFor(int64_t matchCount, int64_t candidates) const {
    constexpr double kSlack = 1.0 + std::numeric_limits<float>::epsilon();
    const double wanted = static_cast<double>(matchCount) * settings.negativesPerMatch * kSlack;
    return wanted < static_cast<double>(candidates) ? static_cast<int64_t>(wanted) : candidates;
  }

  float maxForegroundScore(std::span<const float> p) const {
    float best = 0;
    for (int32_t i = 0; i < classCount; ++i) best = i == background ? best : std::max(best, p[i]);
    return best;
  }

  static float boxLoss(const HostTensor& offsets, int64_t row,
                       const std::array<float, Prior::kOffsets>& targets,
                       LossGradients& gradients) {
    float loss = 0;
    int64_t index = row * Prior::kOffsets;
    for (const float target : targets) {
      const float error = offsets.values[index] - target;
      loss += std::abs(error) < 1 ? error * error / 2 : std::abs(error) - 0.5F;
      gradients.dOffsets.push_back({index++, std::clamp(error, -1.F, 1.F)});
    }
    return loss;
  }

  float classLoss(const HostTensor& probabilities, int64_t row, int32_t wanted,
                  LossGradients& gradients) const {
    const std::span<const float> p = rowOf(probabilities, row);
    for (int32_t i = 0; i < classCount; ++i)
      gradients.dLogits.push_back({row * classCount + i, i == wanted ? p[i] - 1 : p[i]});
    return -std::log(p[wanted]);
  }

  int32_t classCount;
  int32_t background;
  MatchSettings settings;
};

}  // namespace

MultiBoxLoss multiBoxLoss(const BoxPredictions& predictions, Value objects,
                          const MatchSettings& settings) {
  const Value probabilities = softmax(reshape(predictions.logits, predictions.classCount));
  const TensorType column = predictions.offsets.type().dense(1);
  const std::vector<Value> outputs = objects.graph->addNode(
      std::make_shared<MultiBoxLossOp>(predictions, settings),
      {predictions.priors, objects, predictions.offsets, predictions.logits, probabilities},
      {column, column});
  return {outputs[MultiBoxLossOp::kPerImage], outputs[MultiBoxLossOp::kTotal]};
}

}  // namespace paddle
