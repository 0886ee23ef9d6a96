#include "paddle/ops/recurrent/BeamSearch.h"

#include <cmath>
#include <numeric>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/ops/recurrent/PackedTensor.h"
#include "paddle/tensor/HostMemory.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

using Feed = Step::Feed;

void uploadOutput(int i, const HostTensor& column, OpContext& context) {
  SequenceOffsets& sequences = context.newSequences(i);
  sequences = column.sequences;
  const int64_t rows = column.rows();
  if (column.type.isDense()) {
    const Matrix y = context.newOutput(i, rows, column.type.width, &sequences);
    return context.writeFromHost(column.values, storeIn(y));
  }
  context.run(kernel::GatherIds{context.onDevice(column.ids), nullptr, rows,
                                context.newIdOutput(i, rows, &sequences)});
}

void endSequence(HostTensor& column) {
  column.sequences.starts.push_back(static_cast<int32_t>(column.rows()));
}

/// One executor's state of a beam search. The live hypotheses of all samples form the batch of a
/// step, which runs on the device. The host selects the next tokens.
class BeamSearchState : public OpState {
 public:
  BeamSearchState(const BeamSearchOp& op, const OpContext& context)
      : settings_(op.settings),
        step_(op.step),
        vocabulary_(
            static_cast<double>(op.plan->graph.values[step_.outputs.back().value].type.width)),
        device_(context.device()),
        frame_(*op.plan, context.executor()) {
    for (size_t i = 0; i < 2 * step_.inputs.size(); ++i) copies_.emplace_back(device_);
    for (int i = 0; i < std::ssize(step_.inputs); ++i) {
      const Step::Input& input = step_.inputs[i];
      if (input.feed != Feed::kParameter && step_.reads(input.value)) read_.push_back(i);
    }
  }

  void run(OpContext& context) {
    const int64_t count = samplesIn(context.input(0));
    requireRoomToSearch(count);
    beams_ = std::vector<Beam>(count, Beam(settings_));
    samples_.resize(count);
    std::iota(samples_.begin(), samples_.end(), 0);
    fedSamples_.clear();
    history_.clear();
    for (int32_t t = 0; !samples_.empty(); ++t) {
      feed(t, context);
      stepIds_.clear();
      for (const int32_t sample : samples_)
        stepIds_.push_back({context.randomness().identify(sample), t});
      frame_.forward({.batch = context.randomness().batch, .steps = stepIds_});
      selectHypotheses();
    }
    writeResults(context);
  }

 private:
  /// Checks that the search fits in memory. All beams fill up within a few steps. Most searches end
  /// long before max_length, so the full history is required to fit for one sample only.
  void requireRoomToSearch(int64_t samples) const {
    constexpr double kBytesPerToken = sizeof(Beam::Token);
    const double words = settings_.width == 1 ? 1 : vocabulary_;
    const double live = std::min<double>(settings_.width, std::pow(words, settings_.maxLength - 1));
    const double extensions = std::min<double>(settings_.width, words);
    const auto stepBytes = static_cast<double>(step_.outputs.size() * sizeof(HostTensor));
    try {
      requireRoomFor(static_cast<double>(samples) * live, sizeof(float) * words);
      requireRoomFor(live * extensions, kBytesPerToken);
      requireRoomFor(live * settings_.maxLength, kBytesPerToken + stepBytes / live);
    } catch (const OutOfMemory& error) {
      fail("with beam_size {} and max_length {}, {}", settings_.width, settings_.maxLength,
           error.what());
    }
  }

  /// Memories are double-buffered, since the source of one may be another.
  PackedTensor& copyOf(size_t input, int32_t t) {
    return copies_[2 * input + (step_.inputs[input].feed == Feed::kMemory ? t % 2 : 0)];
  }

  static void gatherSamples(const Tensor& from, const std::vector<int32_t>& samples,
                            PackedTensor& to) {
    to.clear();
    for (const int32_t sample : samples) to.add(rowsOf(from, sample));
    to.gather(from);
  }

  /// Gathers all memories from the previous step before it feeds or overwrites any input.
  void feed(int32_t t, OpContext& context) {
    const auto readsPreviousStep = [&](int i) {
      return step_.inputs[i].feed == Feed::kMemory && t > 0;
    };
    for (const int i : read_) {
      if (readsPreviousStep(i)) gatherMemory(step_.inputs[i], copyOf(i, t));
    }
    for (const int i : read_) {
      if (!readsPreviousStep(i) && samples_ != fedSamples_) {
        requireSamples(context.input(i), std::ssize(beams_), step_.inputs[i].name);
        gatherSamples(context.input(i), samples_, copyOf(i, t));
      }
      copyOf(i, t).feed({0, std::ssize(samples_)}, frame_, step_.inputs[i].value);
    }
    fedSamples_ = samples_;
  }

  void gatherMemory(const Step::Input& memory, PackedTensor& copy) {
    const Tensor& source = frame_.value(memory.source);
    requireSamples(source, std::ssize(fedSamples_), memory.name);
    if (memory.source != step_.outputs[0].value) return gatherSamples(source, parents_, copy);
    copy.clear();
    for (int64_t row = 0; row < std::ssize(ids_); ++row) copy.add({row, row + 1});
    copy.gather({.type = source.type, .rows = std::ssize(ids_), .ids = staged(device_, ids_)});
  }

  /// Extends the hypotheses with the outputs of the last step, and lists those that stay live.
  void selectHypotheses() {
    std::vector<HostTensor>& outputs = history_.emplace_back();
    for (const Step::Output& output : step_.outputs) {
      requireSamples(frame_.value(output.value), std::ssize(samples_), output.name);
      outputs.push_back(toHost(device_, frame_.value(output.value)));
    }
    samples_.clear();
    parents_.clear();
    ids_.clear();
    int32_t row = 0;
    for (int32_t sample = 0; sample < std::ssize(beams_); ++sample) {
      Beam& beam = beams_[sample];
      for (int64_t i = 0; i < beam.liveCount(); ++i, ++row) {
        settings_.width == 1 ? beam.extend(i, row, outputs[0].ids[row], 0)
                             : beam.extendByTopK(i, row, rowOf(outputs.back(), row));
      }
      beam.advance();
      for (int64_t i = 0; i < beam.liveCount(); ++i) {
        samples_.push_back(sample);
        parents_.push_back(beam.live(i).row);
        ids_.push_back(beam.live(i).id);
      }
    }
    if (settings_.width > 1) outputs.pop_back();
  }

  void writeResults(OpContext& context) const {
    std::vector<HostTensor> columns(step_.outputs.size() + (settings_.width > 1 ? 0 : 1));
    for (int i = 0; i < std::ssize(columns); ++i) columns[i].type = context.outputTensor(i).type;
    for (const Beam& beam : beams_) {
      std::vector<std::vector<Beam::Token>> results = beam.results();
      if (results.empty()) results.emplace_back();  // Every token had probability 0.
      for (const std::vector<Beam::Token>& words : results) appendResult(words, columns);
      endSequence(columns.front());
      endSequence(columns.back());
    }
    for (int i = 0; i < std::ssize(columns); ++i) uploadOutput(i, columns[i], context);
  }

  void appendResult(const std::vector<Beam::Token>& words, std::vector<HostTensor>& columns) const {
    std::vector<int32_t>& ids = columns.front().ids;
    std::vector<float>& scores = columns.back().values;
    const bool isListed = settings_.resultCount > 1;
    if (isListed) ids.push_back(static_cast<int32_t>(words.size()));
    for (const Beam::Token& token : words) {
      ids.push_back(token.id);
      scores.push_back(token.score);
    }
    if (isListed) {
      ids.push_back(-1);
      scores.push_back(-1);
    }
    for (size_t i = 1; i + 1 < columns.size(); ++i) {
      HostTensor& column = columns[i];
      for (const Beam::Token& token : words) {
        const HostTensor& from = history_[token.step][i];
        if (from.type.isDense()) {
          std::ranges::copy(rowOf(from, token.row), std::back_inserter(column.values));
        } else {
          column.ids.push_back(from.ids[token.row]);
        }
      }
      endSequence(column);
    }
  }

  const BeamSearchSettings& settings_;
  const Step& step_;
  double vocabulary_;
  Device& device_;
  Executor frame_;
  std::vector<int> read_;  // The inputs that the step needs to be fed.
  std::deque<PackedTensor> copies_;
  std::vector<Beam> beams_;                       // For each sample.
  std::vector<std::vector<HostTensor>> history_;  // The outputs of each step.

  // For each live hypothesis: its sample, its row in the previous step, and its last token.
  std::vector<int32_t> samples_;
  std::vector<int32_t> parents_;
  std::vector<int32_t> ids_;
  std::vector<Randomness::SampleStep> stepIds_;
  std::vector<int32_t> fedSamples_;  // The `samples_` of the step before.
};

}  // namespace

void BeamSearchOp::forward(OpContext& context) const {
  context.state<BeamSearchState>(*this, context).run(context);
}

OpAttributes BeamSearchOp::attributes() const {
  if (settings.resultCount > 1 || settings.library) return {};
  return {"beam_search",
          {{"width", settings.width},
           {"max_length", settings.maxLength},
           {"end_id", settings.endId},
           {"uses_logs", settings.useLogProbabilities}}};
}

bool isNBestList(Value ids) {
  return std::ranges::any_of(ids.graph->nodes, [&](const Node& node) {
    const auto* search = node.as<BeamSearchOp>();
    return search && search->settings.resultCount > 1 && node.outputs[0] == ids.id;
  });
}

}  // namespace paddle
