#include "paddle/generation/Search.h"

#include <cmath>

#include "paddle/base/ParallelFor.h"
#include "paddle/generation/Sampling.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The search for one prompt's continuations.
class PromptSearch {
 public:
  /// A continuation that has not ended.
  struct Hypothesis : Completion {
    int32_t row = 0;     // In the decoder's probabilities.
    int32_t result = 0;  // For a sample, which of the prompt's it is.
  };

  PromptSearch(int32_t row, const SearchOptions& options, const TokenIds& endIds, int64_t maxTokens,
               RandomKey key)
      : options_(options), endIds_(endIds), maxTokens_(maxTokens), key_(key) {
    if (options.beamSize == 1) results.resize(options.numResults);
    for (int32_t i = 0; i < std::max<int64_t>(1, std::ssize(results)); ++i)
      live.push_back({{}, row, i});
  }

  /// Gives each live hypothesis one more token. It then has its parent's row.
  void advance(const HostTensor& probabilities) {
    options_.beamSize > 1 ? advanceBeam(probabilities) : advanceSamples(probabilities);
  }

  std::vector<Hypothesis> live;
  std::vector<Completion> results;

 private:
  struct Candidate {
    const Hypothesis* parent;
    int32_t id;
    double score;

    Hypothesis hypothesis() const {
      Hypothesis child = *parent;
      child.ids.push_back(id);
      child.score = score;
      return child;
    }
  };

  static Candidate candidate(const Hypothesis& parent, int32_t id, float probability) {
    return {&parent, id, parent.score + std::log(static_cast<double>(probability))};
  }

  bool ends(const Candidate& candidate) const {
    return std::ssize(candidate.parent->ids) + 1 == maxTokens_ ||
           std::ranges::count(endIds_, candidate.id) > 0;
  }

  double penalized(double score, int64_t length) const {
    return score / std::pow(static_cast<double>(length), options_.lengthPenalty);
  }
  double rankOf(const Completion& result) const {
    return penalized(result.score, std::ssize(result.ids));
  }

  void advanceSamples(const HostTensor& probabilities) {
    std::vector<Hypothesis> next;
    for (const Hypothesis& parent : live) {
      const std::span<const float> row = rowOf(probabilities, parent.row);
      const uint64_t bits = key_[parent.result][parent.ids.size()].bits();
      const int32_t id =
          sampleToken(row, options_.sampling, static_cast<double>(bits >> 11) * 0x1p-53);
      const Candidate chosen = candidate(parent, id, row[id]);
      Hypothesis child = chosen.hypothesis();
      if (ends(chosen)) {
        results[parent.result] = {std::move(child.ids), child.score};
      } else {
        next.push_back(std::move(child));
      }
    }
    live = std::move(next);
  }

  /// The best candidates that do not end fill the beam. One that ends is a result if it is among
  /// the `beamSize` best of all.
  void advanceBeam(const HostTensor& probabilities) {
    std::vector<Candidate> candidates;
    for (const Hypothesis& parent : live) {
      const std::span<const float> row = rowOf(probabilities, parent.row);
      for (const int32_t id : topKIndices(row, options_.beamSize + std::ssize(endIds_))) {
        if (row[id] > 0) candidates.push_back(candidate(parent, id, row[id]));
      }
    }
    std::ranges::stable_sort(candidates, std::greater{}, &Candidate::score);
    std::vector<Hypothesis> next;
    for (int i = 0; i < std::ssize(candidates) && std::ssize(next) < options_.beamSize; ++i) {
      Hypothesis child = candidates[i].hypothesis();
      if (!ends(candidates[i])) {
        next.push_back(std::move(child));
      } else if (i < options_.beamSize) {
        results.push_back({std::move(child.ids), child.score});
      }
    }
    live = std::move(next);

    std::ranges::stable_sort(results, std::greater{},
                             [&](const Completion& result) { return rankOf(result); });
    if (std::ssize(results) < options_.numResults) return;
    results.resize(options_.numResults);
    // A score only falls, and the longest result has the mildest penalty.
    if (!live.empty() && penalized(live[0].score, maxTokens_) <= rankOf(results.back()))
      live.clear();
  }

  const SearchOptions& options_;
  const TokenIds& endIds_;
  int64_t maxTokens_;
  RandomKey key_;
};

}  // namespace

std::vector<std::vector<Completion>> generate(Decoder& decoder, const PromptBatch& batch,
                                              const SearchOptions& options, const TokenIds& endIds,
                                              RandomKey key) {
  std::vector<PromptSearch> searches;
  for (int32_t i = 0; i < std::ssize(batch.prompts); ++i) {
    // The model does not read the last token.
    const int64_t room = decoder.program().maxLength - std::ssize(batch.prompts[i]) + 1;
    searches.emplace_back(i, options, endIds, std::min<int64_t>(options.maxTokens, room),
                          key["samples"][batch.firstPrompt + i]);
  }
  HostTensor probabilities = decoder.start(batch.prompts, batch.inputs, options.width(),
                                           {.batch = key, .firstSample = batch.firstPrompt});
  while (true) {
    const double cyclesEach =
        10.0 * options.width() * static_cast<double>(probabilities.type.width);
    parallelFor(std::ssize(searches), cyclesEach, [&](Range own) {
      for (int64_t i = own.begin; i < own.end; ++i) searches[i].advance(probabilities);
    });
    std::vector<Extension> extensions;
    for (PromptSearch& search : searches) {
      for (PromptSearch::Hypothesis& hypothesis : search.live) {
        const auto row = static_cast<int32_t>(extensions.size());
        extensions.push_back({std::exchange(hypothesis.row, row), hypothesis.ids.back()});
      }
    }
    if (extensions.empty()) break;
    probabilities = decoder.extend(extensions);
  }

  std::vector<std::vector<Completion>> results;
  results.reserve(searches.size());
  for (PromptSearch& search : searches) results.push_back(std::move(search.results));
  return results;
}

}  // namespace paddle
