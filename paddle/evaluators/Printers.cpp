#include <functional>

#include "paddle/evaluators/ClassificationError.h"
#include "paddle/layers/loss/Labels.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/Ids.h"
#include "paddle/ops/dense/SparseOps.h"
#include "paddle/tensor/HostOps.h"
#include "paddle/tensor/TensorText.h"

namespace paddle {
namespace {

/// Logs some values after each batch, each in a block under its own header.
class Printer : public Evaluator {
 public:
  using Format = std::function<std::string(const HostTensor&)>;

  explicit Printer(const EvaluatorContext& evaluator) : name_(evaluator.config().name()) {}

  void add(std::string header, Value value, Format format) {
    blocks_.push_back({std::move(header), pin(value), std::move(format)});
  }

  void update(MetricAccumulator& accumulator) const override {
    for (const Block& block : blocks_)
      LOG(INFO) << block.header << ":\n" << block.format(accumulator.onHost(block.value));
  }

  MetricValues compute(const MetricState& /*state*/) const override { return {}; }
  std::string report(const MetricState& /*state*/) const override { return name_ + "=0"; }

 private:
  struct Block {
    std::string header;
    ValueId value;
    Format format;
  };

  std::string name_;
  std::vector<Block> blocks_;
};

std::string values(const HostTensor& x) { return matrixText(x.values, x.type.width); }
std::string ids(const HostTensor& x) { return listText(x.ids); }
std::string starts(const HostTensor& x) { return listText(x.sequences.starts); }
std::string subStarts(const HostTensor& x) { return listText(x.sequences.subStarts); }

/// Formats the top `count` elements, each as "index : value, ".
std::string largestEntries(std::span<const float> x, int64_t count) {
  const std::vector<int32_t> order = argsortDescending(x);
  std::string text;
  for (int64_t i = 0; i < std::min(count, std::ssize(x)); ++i)
    text += fmt::format("{} : {:g}, ", order[i], x[order[i]]);
  return text;
}

std::string header(const EvaluatorContext& evaluator, int input, std::string_view what) {
  return fmt::format("layer={} {}", evaluator.config().input_layers(input), what);
}

std::unique_ptr<Evaluator> valuePrinter(EvaluatorContext& evaluator) {
  auto printer = std::make_unique<Printer>(evaluator);
  for (int i = 0; i < evaluator.inputCount(); ++i) {
    const Value x = evaluator.any(i);
    const TensorType type = x.type();
    if (type.kind != TensorKind::kId) {
      printer->add(header(evaluator, i, "value"), type.isDense() ? x : toDense(x, type.width),
                   values);
    }
    if (idsOf(x).type().kind == TensorKind::kId)
      printer->add(header(evaluator, i, "ids"), idsOf(x), ids);
    if (type.level != SequenceLevel::kRow)
      printer->add(header(evaluator, i, "sequence pos"), x, starts);
    if (type.level == SequenceLevel::kNested)
      printer->add(header(evaluator, i, "sub-sequence pos"), x, subStarts);
  }
  return printer;
}

/// Only checks its inputs. A gradient exists only during the backward pass, so lowering adds an op
/// that logs it there.
std::unique_ptr<Evaluator> gradientPrinter(EvaluatorContext& evaluator) {
  for (int i = 0; i < evaluator.inputCount(); ++i) evaluator.any(i);
  return std::make_unique<Printer>(evaluator);
}

std::unique_ptr<Evaluator> maxIdPrinter(EvaluatorContext& evaluator) {
  auto printer = std::make_unique<Printer>(evaluator);
  const int count = evaluator.config().num_results();
  for (int i = 0; i < evaluator.inputCount(); ++i) {
    const Value scores = evaluator.sized(i);
    if (count < 1 || count > scores.width()) {
      evaluator.fail("num_results is {}; it must be from 1 to the input's size, {}", count,
                     scores.width());
    }
    printer->add(header(evaluator, i, "row max id vector"), scores, [count](const HostTensor& x) {
      std::string text;
      for (int64_t row = 0; row < x.rows(); ++row)
        text += largestEntries(rowOf(x, row), count) + "\n";
      return text;
    });
  }
  return printer;
}

std::unique_ptr<Evaluator> maxFramePrinter(EvaluatorContext& evaluator) {
  auto printer = std::make_unique<Printer>(evaluator);
  const int count = evaluator.config().num_results();
  if (count < 1) evaluator.fail("num_results is {}; it must be 1 or more", count);
  const auto frames = [count](const HostTensor& x) {
    std::string text;
    for (int64_t i = 0; i < samplesIn(x); ++i) {
      text += fmt::format("{}total {} frames\n", largestEntries(valuesOf(x, i), count),
                          x.rowsOf(i).size());
    }
    return text;
  };
  for (int i = 0; i < evaluator.inputCount(); ++i) {
    evaluator.requireLevel(i, SequenceLevel::kSequence);
    printer->add(header(evaluator, i, "sequence max frames"), evaluator.dense(i, 1), frames);
  }
  return printer;
}

std::unique_ptr<Evaluator> errorPrinter(EvaluatorContext& evaluator) {
  auto printer = std::make_unique<Printer>(evaluator);
  const Value errors = rowErrors(evaluator);
  const std::string prefix = "Printer=" + evaluator.config().name();
  printer->add(prefix + " Classification Error", errors, values);
  if (errors.type().level != SequenceLevel::kRow)
    printer->add(prefix + " sequence pos vector", errors, starts);
  return printer;
}

const EvaluatorTypes kPrintersTypes = {{"value_printer", valuePrinter},
                                       {"gradient_printer", gradientPrinter},
                                       {"max_id_printer", maxIdPrinter},
                                       {"max_frame_printer", maxFramePrinter},
                                       {"classification_error_printer", errorPrinter}};

}  // namespace
}  // namespace paddle
