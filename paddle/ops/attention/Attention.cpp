#include "paddle/ops/attention/Attention.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Attention.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

struct AttentionOp : Op {
  enum Input { kQueries, kKeys, kValues };
  enum Output { kY, kLogSums };

  struct Sequences : OpState {
    std::vector<kernel::AttentionSequence> all;
  };

  AttentionOp(const AttentionSettings& given, RandomKey ownKey) : settings(given), key(ownKey) {}

  void forward(OpContext& context) const override {
    const Tensor& queries = context.input(kQueries);
    kernel::Attention work = kernelOf(context);
    work.y = context.newOutput(kY, queries.rows, queries.type.width, queries.sequences);
    work.logSums = context.newOutput(kLogSums, queries.rows, settings.heads, queries.sequences);
    context.run(work);
  }

  void backward(OpContext& context) const override {
    const auto saved = [&](Output output) {
      const ConstMatrix values = context.output(output);
      return Matrix{const_cast<float*>(values.data), values.rows, values.cols};
    };
    kernel::AttentionGradient work{.forward = kernelOf(context), .dy = context.outputGradient(kY)};
    work.forward.y = saved(kY);
    work.forward.logSums = saved(kLogSums);
    work.rowDots = context.scratch(work.dy.rows, settings.heads);

    // One layer may be several of the inputs. Its later gradients are added afterwards.
    std::vector<kernel::Unary> additions;
    const auto gradientOf = [&](Input input) {
      const ConstMatrix x = context.matrix(input);
      const OutputView target =
          context.needsGradient(input) ? context.inputGradient(input) : OutputView{};
      if (target.data && target.data != work.dq.data && target.data != work.dk.data) return target;
      const Matrix spare = context.scratch(x.rows, x.cols);
      if (target.data) additions.push_back({.x = spare, .y = target});
      return storeIn(spare);
    };
    work.dq = gradientOf(kQueries);
    work.dk = gradientOf(kKeys);
    work.dv = gradientOf(kValues);
    context.run(work);
    for (const kernel::Unary& addition : additions) context.run(addition);
  }

  OpAttributes attributes() const override {
    return {"attention", {{"heads", settings.heads}, {"is_causal", settings.isCausal}}};
  }

  kernel::Attention kernelOf(OpContext& context) const {
    const auto startsOf = [&](Input input) -> const std::vector<int32_t>& {
      return context.input(input).sequences->innermost(context.input(input).type.level);
    };
    const std::vector<int32_t>& queries = startsOf(kQueries);
    const std::vector<int32_t>& keys = startsOf(kKeys);
    if (keys != startsOf(kValues))
      fail("its key and its value must have the same steps in each sample");
    if (queries.size() != keys.size())
      fail("its query has {} sequences, but its key has {}", queries.size() - 1, keys.size() - 1);

    std::vector<kernel::AttentionSequence>& sequences = context.state<Sequences>().all;
    sequences.clear();
    int64_t longest = 0;
    for (int64_t i = 0; i + 1 < std::ssize(keys); ++i) {
      sequences.push_back({segmentOf(queries, i), segmentOf(keys, i)});
      longest = std::max({longest, sequences.back().queries.size(), sequences.back().keys.size()});
    }
    return {
        .sequenceCount = std::ssize(sequences),
        .sequences = context.onDevice(sequences),
        .longest = longest,
        .heads = settings.heads,
        .isCausal = settings.isCausal,
        .q = context.matrix(kQueries),
        .k = context.matrix(kKeys),
        .v = context.matrix(kValues),
        .dropRate = settings.dropRate,
        .rowKeys = settings.dropRate > 0 ? context.rowKeys(context.input(kQueries), key) : nullptr};
  }

  AttentionSettings settings;
  RandomKey key;
};

}  // namespace

Value attention(Value queries, Value keys, Value values, const AttentionSettings& settings) {
  const RandomKey key = RandomKey()[queries.graph->location.name]["attention"];
  return queries.graph->addNode(
      std::make_shared<AttentionOp>(settings, key), {queries, keys, values},
      {queries.type(), queries.type().dense(settings.heads)})[AttentionOp::kY];
}

}  // namespace paddle
