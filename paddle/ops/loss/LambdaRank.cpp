#include <cmath>

#include "paddle/graph/OpContext.h"
#include "paddle/ops/loss/SequenceLosses.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

double discount(int64_t rank) { return 1 / std::log(static_cast<double>(rank) + 2); }
double gain(double relevance) { return std::exp2(relevance) - 1; }

struct LambdaRankOp : Op {
  enum Input { kScores, kRelevance };

  LambdaRankOp(int k, int sorted) : topK(k), sortSize(sorted) {}

  void forward(OpContext& context) const override {
    const HostTensor scores = context.inputOnHost(kScores);
    const HostTensor relevance = context.inputOnHost(kRelevance);
    requireSameLengths(scores.sequences, relevance.sequences);
    std::vector<float> rows;
    for (int64_t list = 0; list < samplesIn(scores); ++list) {
      const std::span<const float> g = valuesOf(relevance, list);
      if (std::ssize(g) < topK) fail("a list has {} items, but NDCG_num is {}", g.size(), topK);
      const double ideal = dcg(argsortDescending(g), g);
      if (ideal <= 0) fail("a list has no item with a positive grade, so its NDCG is undefined");
      rows.insert(rows.end(), g.size(),
                  static_cast<float>(dcg(argsortDescending(valuesOf(scores, list)), g) / ideal));
    }
    context.writeFromHost(rows, storeIn(context.newOutput()));
  }

  void backward(OpContext& context) const override {
    const HostTensor scores = context.inputOnHost(kScores);
    const HostTensor relevance = context.inputOnHost(kRelevance);
    std::vector<float> lambdas(scores.rows());
    for (int64_t list = 0; list < samplesIn(scores); ++list) {
      addLambdas(valuesOf(scores, list), valuesOf(relevance, list),
                 std::span(lambdas).subspan(scores.rowsOf(list).begin));
    }
    context.writeFromHost(lambdas, context.inputGradient(kScores));
  }

  bool isDifferentiable(int input) const override { return input == kScores; }
  bool hasInexactGradient(OpContext& /*context*/) const override { return true; }

  double dcg(const std::vector<int32_t>& order, std::span<const float> relevance) const {
    double sum = 0;
    for (int rank = 0; rank < topK; ++rank) sum += gain(relevance[order[rank]]) * discount(rank);
    return sum;
  }

  /// As in v1, items are ranked by relevance. The paper ranks them by score.
  void addLambdas(std::span<const float> scores, std::span<const float> relevance,
                  std::span<float> lambdas) const {
    const std::vector<int32_t> order = argsortDescending(relevance);
    const double ideal = dcg(order, relevance);
    const int64_t items = std::ssize(order);
    const int64_t sorted = sortSize < 0 ? items : std::min<int64_t>(sortSize, items);
    std::vector<double> gains(items);
    std::vector<double> discounts(items);
    for (int64_t rank = 0; rank < items; ++rank) {
      gains[rank] = gain(relevance[order[rank]]);
      discounts[rank] = rank < sorted ? discount(rank) : 0;
    }
    for (int64_t a = 0; a < sorted; ++a) {
      for (int64_t b = a + 1; b < items; ++b) {
        const double deltaNdcg = (gains[a] - gains[b]) * (discounts[a] - discounts[b]) / ideal;
        const auto lambda =
            static_cast<float>(deltaNdcg / (1 + std::exp(scores[order[a]] - scores[order[b]])));
        lambdas[order[a]] -= lambda;
        lambdas[order[b]] += lambda;
      }
    }
  }

  int topK;
  int sortSize;
};

}  // namespace

Value lambdaRank(Value scores, Value relevance, int topK, int sortSize) {
  return emit(LambdaRankOp(topK, sortSize), {scores, relevance}, scores.type());
}

}  // namespace paddle
