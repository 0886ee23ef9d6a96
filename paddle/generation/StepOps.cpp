#include "paddle/generation/StepOps.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Attention.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Rotary.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/ops/attention/Rotary.h"
#include "paddle/tensor/HostOps.h"

namespace paddle {
namespace {

/// The position of each row.
std::vector<int32_t> newPositions(const KvCache& cache, int32_t first = 0) {
  std::vector<int32_t> positions;
  for (const KvCache::Sequence& sequence : cache.sequences()) {
    for (int64_t step = sequence.newSteps.begin; step < sequence.newSteps.end; ++step)
      positions.push_back(static_cast<int32_t>(first + step));
  }
  return positions;
}

struct StepPositionsOp : Op {
  StepPositionsOp(const KvCache& own, int32_t firstId) : cache(own), first(firstId) {}

  void forward(OpContext& context) const override {
    const std::vector<int32_t> ids = newPositions(cache, first);
    context.run(kernel::GatherIds{
        .ids = context.onDevice(ids), .count = std::ssize(ids), .y = context.newIdOutput()});
  }

  const KvCache& cache;
  int32_t first;
};

struct StepRotaryOp : Op {
  struct Table : OpState, RotaryTable {
    using RotaryTable::RotaryTable;
  };

  StepRotaryOp(const KvCache& own, std::vector<float> given)
      : cache(own), frequencies(std::move(given)) {}

  void forward(OpContext& context) const override {
    const std::vector<int32_t> positions = newPositions(cache);
    Table& table = context.state<Table>(frequencies, context.device());
    context.run(kernel::Rotary{.x = context.matrix(0),
                               .positions = context.onDevice(positions),
                               .table = table.upTo(std::ranges::max(positions) + 1),
                               .y = storeIn(context.newOutput())});
  }

  const KvCache& cache;
  std::vector<float> frequencies;
};

/// Completes and runs `work`, with input 0 as its queries. `keysOf` gives a sequence's key rows.
template <class KeysOf>
void attendFromNewSteps(kernel::Attention work, const KvCache& cache, const KeysOf& keysOf,
                        OpContext& context) {
  const Tensor& queries = context.input(0);
  std::vector<kernel::AttentionSequence> sequences;
  for (const KvCache::Sequence& sequence : cache.sequences()) {
    const Range rows = segmentOf(queries.sequences->starts, std::ssize(sequences));
    sequences.push_back({rows, keysOf(sequence), sequence.newSteps.begin});
    work.longest = std::max({work.longest, rows.size(), sequences.back().keys.size()});
  }
  work.sequenceCount = std::ssize(sequences);
  work.sequences = context.onDevice(sequences);
  work.q = queries.matrix();
  work.y = context.newOutput(0, queries.rows, queries.type.width, queries.sequences);
  context.run(work);
}

struct StepSelfAttentionOp : Op {
  StepSelfAttentionOp(KvCache& own, int64_t count, int64_t width)
      : cache(own), heads(count), keys(own.addTensor(width)), values(own.addTensor(width)) {}

  void forward(OpContext& context) const override {
    attendFromNewSteps(
        {.heads = heads,
         .isCausal = true,
         .k = cache.append(keys, context.matrix(1)),
         .v = cache.append(values, context.matrix(2))},
        cache, [&](const KvCache::Sequence& sequence) { return cache.rowsOf(sequence); }, context);
  }

  KvCache& cache;
  int64_t heads;
  int keys;
  int values;
};

struct StepCrossAttentionOp : Op {
  StepCrossAttentionOp(const KvCache& own, int64_t count) : cache(own), heads(count) {}

  void forward(OpContext& context) const override {
    const SequenceOffsets& keys = *context.input(1).sequences;
    if (keys.starts != context.input(2).sequences->starts)
      fail("its key and its value must have the same steps in each sample");
    if (keys.count() != cache.promptCount())
      fail("its query has {} sequences, but its key has {}", cache.promptCount(), keys.count());
    attendFromNewSteps(
        {.heads = heads, .k = context.matrix(1), .v = context.matrix(2)}, cache,
        [&](const KvCache::Sequence& sequence) { return segmentOf(keys.starts, sequence.prompt); },
        context);
  }

  const KvCache& cache;
  int64_t heads;
};

struct LastStepsOp : Op {
  void forward(OpContext& context) const override {
    const Tensor& x = context.input(0);
    const int64_t count = x.sequences->count();
    SequenceOffsets& sequences = context.newSequences();
    std::vector<int32_t> rows;
    for (int32_t i = 1; i <= count; ++i) {
      rows.push_back(x.sequences->starts[i] - 1);
      sequences.starts.push_back(i);
    }
    const int32_t* sources = context.onDevice(rows);
    if (!x.type.isDense()) {
      return context.run(
          kernel::GatherIds{x.ids, sources, count, context.newIdOutput(0, count, &sequences)});
    }
    context.run(
        kernel::CsrMatmul{.a = {.rows = count, .nnz = count, .columnIndices = sources},
                          .b = x.matrix(),
                          .c = storeIn(context.newOutput(0, count, x.type.width, &sequences))});
  }
};

}  // namespace

std::shared_ptr<const Op> stepPositions(const KvCache& cache, int32_t first) {
  return std::make_shared<StepPositionsOp>(cache, first);
}

std::shared_ptr<const Op> stepRotary(const KvCache& cache, std::vector<float> frequencies) {
  return std::make_shared<StepRotaryOp>(cache, std::move(frequencies));
}

std::shared_ptr<const Op> stepSelfAttention(KvCache& cache, int64_t heads, int64_t keyWidth) {
  return std::make_shared<StepSelfAttentionOp>(cache, heads, keyWidth);
}

std::shared_ptr<const Op> stepCrossAttention(const KvCache& cache, int64_t heads) {
  return std::make_shared<StepCrossAttentionOp>(cache, heads);
}

std::shared_ptr<const Op> lastSteps() { return std::make_shared<LastStepsOp>(); }

}  // namespace paddle
