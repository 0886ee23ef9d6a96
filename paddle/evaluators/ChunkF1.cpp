#include <set>

#include "paddle/evaluators/Evaluator.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct Chunk {
  int64_t first = 0;
  int64_t last = 0;
  int32_t type = 0;

  auto operator<=>(const Chunk&) const = default;
};

/// A letter for each tag: Begin, Inside, End or Single.
std::string tagsOf(const EvaluatorContext& evaluator) {
  const std::string& scheme = evaluator.config().chunk_scheme();
  if (scheme == "plain") return "I";
  if (scheme == "IOB") return "BI";
  if (scheme == "IOE") return "IE";
  if (scheme == "IOBES") return "BIES";
  evaluator.fail("chunk_scheme is '{}'; it must be plain, IOB, IOE or IOBES", scheme);
}

/// Chunk-level F1 for sequence tagging, as in the CoNLL-2000 shared task.
/// An id is type · (number of tags) + tag.
class ChunkF1 : public Evaluator {
 public:
  explicit ChunkF1(const EvaluatorContext& evaluator)
      : location_(evaluator.location()),
        tags_(tagsOf(evaluator)),
        outside_(std::ssize(tags_) * evaluator.config().num_chunk_types()),
        excluded_(evaluator.config().excluded_chunk_types().begin(),
                  evaluator.config().excluded_chunk_types().end()),
        predictions_(pin(evaluator.ids(0))),
        labels_(pin(evaluator.ids(1))) {
    if (outside_ <= 0) evaluator.fail("num_chunk_types must be 1 or more");
    for (const int i : {0, 1}) {
      evaluator.requireLevel(i, SequenceLevel::kSequence);
      // So the data loader rejects a bad id in a data layer, and can name its sample.
      evaluator.ids(i).info().idLimits.push_back(
          {.count = outside_ + 1,
           .reason = fmt::format("{} has {} tags", location_.describe(), outside_ + 1)});
    }
  }

  HostInputs hostInputs() const override { return {predictions_, labels_}; }

  void update(MetricAccumulator& accumulator) const override {
    const HostTensor predictions = accumulator.onHost(predictions_);
    const HostTensor labels = accumulator.onHost(labels_);
    try {
      requireSameLengths(predictions.sequences, labels.sequences);
      for (int64_t i = 0; i < samplesIn(labels); ++i)
        compare(chunksIn(idsOf(predictions, i)), chunksIn(idsOf(labels, i)), accumulator.state());
    } catch (const Error& error) {
      fail("{}: {}", location_.describe(), error.what());
    }
  }

  MetricValues compute(const MetricState& state) const override {
    const double f1 = fraction(2 * state.sum(kCorrect), state.sum(kTrue) + state.sum(kPredicted));
    return {{location_.name, f1, MetricValue::kMaximize}};
  }

  MetricValues figures(const MetricState& state) const override {
    return {{"precision", fraction(state.sum(kCorrect), state.sum(kPredicted))},
            {"recall", fraction(state.sum(kCorrect), state.sum(kTrue))},
            {"F1-score", compute(state)[0].value}};
  }

  std::string report(const MetricState& state) const override {
    return fmt::format("{} true_chunks={:.0f} result_chunks={:.0f} correct_chunks={:.0f}",
                       Evaluator::report(state), state.sum(kTrue), state.sum(kPredicted),
                       state.sum(kCorrect));
  }

 private:
  enum Sum { kTrue, kPredicted, kCorrect };

  static void compare(const std::vector<Chunk>& predicted, const std::vector<Chunk>& truth,
                      MetricState& state) {
    state.add(kTrue, static_cast<double>(truth.size()));
    state.add(kPredicted, static_cast<double>(predicted.size()));
    for (const Chunk& chunk : predicted) {
      if (std::ranges::binary_search(truth, chunk)) state.add(kCorrect, 1);
    }
  }

  std::vector<Chunk> chunksIn(std::span<const int32_t> ids) const {
    std::vector<Chunk> chunks;
    bool isOpen = false;
    for (int64_t t = 0; t < std::ssize(ids); ++t) {
      if (ids[t] < 0 || ids[t] > outside_)
        fail("it got the id {}, but its scheme and types allow only 0 to {}", ids[t], outside_);
      if (ids[t] == outside_) {
        isOpen = false;
        continue;
      }
      const char tag = tags_[ids[t] % tags_.size()];
      const auto type = static_cast<int32_t>(ids[t] / tags_.size());
      if (isOpen && type == chunks.back().type && tag != 'B' && tag != 'S') {
        chunks.back().last = t;
      } else {
        chunks.push_back({t, t, type});
      }
      isOpen = tag != 'E' && tag != 'S';
    }
    std::erase_if(chunks, [&](const Chunk& chunk) { return excluded_.contains(chunk.type); });
    return chunks;
  }

  SourceLocation location_;
  std::string tags_;
  int64_t outside_;  // The id of a step that is in no chunk.
  std::set<int32_t> excluded_;
  ValueId predictions_;
  ValueId labels_;
};

const EvaluatorTypes kChunksTypes = {{"chunk", construct<ChunkF1>}};

}  // namespace
}  // namespace paddle
