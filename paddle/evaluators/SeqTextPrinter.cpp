#include <mutex>
#include <set>
#include <sstream>

#include "paddle/base/Files.h"
#include "paddle/evaluators/Evaluator.h"
#include "paddle/ops/recurrent/BeamSearch.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The printers for training and for testing share their file, so only the first write empties it.
File openResults(const Path& path) {
  static std::mutex mutex;
  static std::set<Path> started;
  const std::scoped_lock lock(mutex);
  return started.insert(path).second ? File::create(path) : File::append(path);
}

std::vector<std::string> linesOf(const Path& path) {
  std::istringstream text(readText(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(text, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

/// seq_text_printer: appends each sample's ids to a file, as words if there is a dictionary.
class SeqTextPrinter : public Evaluator {
 public:
  explicit SeqTextPrinter(const EvaluatorContext& evaluator)
      : name_(evaluator.config().name()),
        resultFile_(evaluator.config().result_file()),
        dictFile_(evaluator.config().dict_file()),
        gap_(evaluator.config().delimited() ? " " : "") {
    const int last = std::max(evaluator.inputCount() - 1, 0);
    const Value ids = evaluator.ids(last);
    ids_ = pin(ids);
    if (isNBestList(ids)) scores_ = pin(evaluator.any(last));
    if (last > 0) sampleIds_ = pin(evaluator.ids(0));
    if (resultFile_.empty()) evaluator.fail("it needs a result_file");
    if (!dictFile_.empty()) words_ = linesOf(dictFile_);
    File::append(resultFile_);  // Fails early if it cannot be written.
  }

  void update(MetricAccumulator& /*accumulator*/) const override {}

  void write(const MetricAccumulator& accumulator, int64_t firstSample) const override {
    const HostTensor ids = accumulator.onHost(ids_);
    const HostTensor scores = scores_ ? accumulator.onHost(*scores_) : HostTensor{};
    const HostTensor sampleIds = sampleIds_ ? accumulator.onHost(*sampleIds_) : HostTensor{};
    if (sampleIds_ && sampleIds.rows() != samplesIn(ids)) {
      fail("evaluator '{}': id_input has {} ids for {} samples", name_, sampleIds.rows(),
           samplesIn(ids));
    }
    std::ostringstream text;
    for (int64_t i = 0; i < samplesIn(ids); ++i) {
      text << (sampleIds_ ? sampleIds.ids[i] : firstSample + i)
           << (scores_ ? resultLines(idsOf(ids, i), valuesOf(scores, i))
               : ids.type.level == SequenceLevel::kNested ? subSequenceLines(ids, i)
                                                          : textOf(idsOf(ids, i)))
           << '\n';
    }
    File file = openResults(resultFile_);
    file.write(text.view());
    file.flush();
  }

  MetricValues compute(const MetricState& /*state*/) const override { return {}; }
  std::string report(const MetricState& /*state*/) const override { return name_ + "=0"; }

 private:
  std::string textOf(std::span<const int32_t> ids) const {
    std::string text = "\t";
    for (const int32_t id : ids) {
      if (!dictFile_.empty() && (id < 0 || id >= std::ssize(words_))) {
        fail("evaluator '{}' has no word for id {}: {} has {} lines", name_, id, dictFile_,
             words_.size());
      }
      text += gap_ + (dictFile_.empty() ? std::to_string(id) : words_[id]);
    }
    return text;
  }

  std::string subSequenceLines(const HostTensor& x, int64_t sample) const {
    const std::vector<int32_t>& starts = x.sequences.subStarts;
    std::string text;
    for (int32_t i = x.sequences.firstSubSequences[sample];
         i < x.sequences.firstSubSequences[sample + 1]; ++i)
      text += textOf(std::span(x.ids).subspan(starts[i], starts[i + 1] - starts[i])) + '\n';
    return text;
  }

  /// See BeamSearchOp for the layout.
  std::string resultLines(std::span<const int32_t> ids, std::span<const float> scores) const {
    std::string text = "\n";
    for (int rank = 0; !ids.empty(); ++rank) {
      const int32_t length = ids[0];
      const float total = std::accumulate(scores.begin(), scores.begin() + length, 0.0F);
      text += fmt::format("{}\t{:g}{}\n", rank, total, textOf(ids.subspan(1, length)));
      ids = ids.subspan(length + 2);
      scores = scores.subspan(length + 1);
    }
    return text;
  }

  std::string name_;
  std::string resultFile_;
  std::string dictFile_;
  std::string gap_;
  std::vector<std::string> words_;
  ValueId ids_ = 0;
  std::optional<ValueId> scores_;
  std::optional<ValueId> sampleIds_;
};

const EvaluatorTypes kTextPrinterTypes = {{"seq_text_printer", construct<SeqTextPrinter>}};

}  // namespace
}  // namespace paddle
