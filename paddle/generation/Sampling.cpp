#include "paddle/generation/Sampling.h"

#include <cmath>

#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct WeightedId {
  int32_t id;
  double weight;
};

double totalOf(const std::vector<WeightedId>& tokens) {
  double total = 0;
  for (const WeightedId& token : tokens) total += token.weight;
  return total;
}

std::vector<WeightedId> temperedTopK(std::span<const float> probabilities,
                                     const SamplingOptions& options) {
  // Relative to the largest, so that no temperature makes them all 0.
  const double largest = std::ranges::max(probabilities);
  std::vector<WeightedId> tokens;
  const auto add = [&](int32_t id) {
    const double ratio = probabilities[id] / largest;
    const double weight =
        options.temperature == 1 ? ratio : std::pow(ratio, 1 / options.temperature);
    if (weight > 0) tokens.push_back({id, weight});
  };
  if (options.topK > 0) {
    std::ranges::for_each(topKIndices(probabilities, options.topK), add);
  } else {
    for (int32_t id = 0; id < std::ssize(probabilities); ++id) add(id);
  }
  return tokens;
}

void keepNucleus(std::vector<WeightedId>& tokens, double topP) {
  const double total = totalOf(tokens);
  // Those below this weigh less than 1 − p all together, so they need not be sorted.
  const double negligible = (1 - topP) * total / static_cast<double>(tokens.size());
  std::erase_if(tokens, [&](const WeightedId& token) { return token.weight < negligible; });
  std::ranges::stable_sort(tokens, std::greater{}, &WeightedId::weight);
  size_t count = 0;
  for (double sum = 0; count < tokens.size() && sum < topP * total; ++count)
    sum += tokens[count].weight;
  tokens.resize(count);
}

}  // namespace

int32_t sampleToken(std::span<const float> probabilities, const SamplingOptions& options,
                    double uniform) {
  if (options.temperature == 0) return argmax(probabilities);
  std::vector<WeightedId> tokens = temperedTopK(probabilities, options);
  if (options.topP < 1) keepNucleus(tokens, options.topP);
  double left = uniform * totalOf(tokens);
  for (const WeightedId& token : tokens) {
    left -= token.weight;
    if (left < 0) return token.id;
  }
  return tokens.back().id;
}

}  // namespace paddle
