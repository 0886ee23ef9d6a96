#include "paddle/graph/OpContext.h"
#include "paddle/ops/dense/Shape.h"
#include "paddle/ops/dense/Softmax.h"
#include "paddle/ops/detection/Boxes.h"
#include "paddle/ops/detection/Ssd.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// Keeps the `limit` highest scores, in decreasing order. The sort is stable.
template <class T>
void keepHighestScores(std::vector<T>& items, int64_t limit) {
  std::ranges::stable_sort(items, std::greater{}, &T::score);
  if (limit > 0 && limit < std::ssize(items)) items.resize(limit);
}

struct NmsOp : Op {
  enum Input { kPriors, kOffsets, kLogits, kProbabilities };

  struct Candidate {
    float score = 0;
    int64_t prior = 0;
  };

  NmsOp(const BoxPredictions& predictions, const NmsSettings& given)
      : classCount(predictions.classCount), background(predictions.background), settings(given) {}

  void forward(OpContext& context) const override {
    checkSameRows(context.input(kOffsets), context.input(kLogits));
    const std::vector<Prior> priors = parsePriors(context.inputOnHost(kPriors));
    const HostTensor offsets = context.inputOnHost(kOffsets);
    const HostTensor probabilities = context.inputOnHost(kProbabilities);

    std::vector<float> rows;
    for (int32_t image = 0; image < offsets.rows(); ++image) {
      const float* p = rowOf(probabilities, image * std::ssize(priors)).data();
      std::vector<Detection> found;
      for (int32_t category = 0; category < classCount; ++category) {
        if (category == background) continue;
        const size_t first = found.size();
        for (const auto& [score, prior] : candidates(p + category, std::ssize(priors))) {
          const Box box = priors[prior].decode(&rowOf(offsets, image)[prior * Prior::kOffsets]);
          if (survivesNms(box, std::span(found).subspan(first)))
            found.push_back({image, category, score, box});
        }
      }
      keepHighestScores(found, settings.postNmsTopK);
      std::ranges::stable_sort(found, {}, &Detection::category);
      for (Detection& detection : found) {
        detection.box = detection.box.clipped();
        detection.appendTo(rows);
      }
    }
    const int64_t count = std::ssize(rows) / Detection::kWidth;
    context.writeFromHost(rows, storeIn(context.newOutput(0, count, Detection::kWidth, nullptr)));
  }

  bool isDifferentiable(int /*input*/) const override { return false; }

  /// `scores` points to the first prior's probability of one class.
  std::vector<Candidate> candidates(const float* scores, int64_t priorCount) const {
    std::vector<Candidate> best;
    for (int64_t prior = 0; prior < priorCount; ++prior) {
      if (const float score = scores[prior * classCount]; score > settings.scoreThreshold)
        best.push_back({score, prior});
    }
    keepHighestScores(best, settings.preNmsTopK);
    return best;
  }

  bool survivesNms(const Box& box, std::span<const Detection> better) const {
    return std::ranges::all_of(better, [&](const Detection& other) {
      return iou(box, other.box) <= settings.iouThreshold;
    });
  }

  int32_t classCount;
  int32_t background;
  NmsSettings settings;
};

}  // namespace

Value nms(const BoxPredictions& predictions, const NmsSettings& settings) {
  const Value probabilities = softmax(reshape(predictions.logits, predictions.classCount));
  return emit(NmsOp(predictions, settings),
              {predictions.priors, predictions.offsets, predictions.logits, probabilities},
              {TensorKind::kDense, Detection::kWidth});
}

}  // namespace paddle
