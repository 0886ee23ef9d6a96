#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/FusedUpdate.cpp"
#include <hwy/foreach_target.h>

#include <utility>

#include "paddle/backend/cpu/NonTemporalWriter-inl.h"
#include "paddle/kernels/FusedUpdate.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

#include "paddle/kernels/formulas/FusedUpdate-inl.h"

/// Detects numbers that are not finite: 0 times one of those is NaN, which stays in a sum.
struct DivergenceCheck {
  HWY_INLINE DivergenceCheck() : sum(0.F) {}

  template <class At>
  HWY_INLINE void add(At at, Vec x) {
    sum = sum + 0 * at.pad(x, 0);
  }
  HWY_INLINE void report(uint32_t batch, uint32_t* diverged) const {
    if (std::isnan(sumOfLanes(sum)) && *diverged == 0) *diverged = batch;
  }

  Vec sum;
};

/// The same arrays, from element `offset` on.
HWY_INLINE UpdateState offsetBy(const UpdateState& s, int64_t offset) {
  const auto moved = [offset](auto* array) { return array ? array + offset : nullptr; };
  return {moved(s.value), moved(s.momentum), moved(s.history), moved(s.history2),
          moved(s.rate),  moved(s.sum),      moved(s.mask)};
}

/// Calls `body(state, at, offset)` for the elements. `state` starts at the one of that offset.
template <class Body>
HWY_INLINE void forEachValue(const UpdateState& whole, Range elements,
                             const NonTemporalWriter& writer, const Body& body) {
  writer.rewrite(whole.value + elements.begin, elements.size(), [&](Range part, float* values) {
    UpdateState state = offsetBy(whole, elements.begin + part.begin);
    state.value = values;
    forEachVec(part.size(), [&](auto at) { body(state, at, part.begin); });
  });
}

template <class M>
void updateDenseWith(M method, const DenseUpdate k, std::span<const float* const> gradients,
                     const NonTemporalWriter& writer) {
  const LazyDecay decay = k.step.decaySince(k.step.denseTimestamps());
  DivergenceCheck divergence;
  forEachValue(k.state, k.elements, writer, [&](const UpdateState& state, auto at, int64_t offset) {
    Vec g = 0;
    for (const float* gradient : gradients) g = g + at.load(gradient + k.elements.begin + offset);
    divergence.add(at, update(method, k.step, state, decay, at, g));
  });
  divergence.report(k.step.batch, k.diverged);
}

void updateDense(const kernel::UpdateDense& k) {
  const NonTemporalWriter writer(k.nonTemporal);
  for (const DenseUpdate& own : k.parameters) {
    const auto gradients = k.gradients.subspan(own.gradients.begin, own.gradients.size());
    withMethodOf(own.step, [&](auto method) { updateDenseWith(method, own, gradients, writer); });
  }
}

HWY_INLINE void prefetchState(const kernel::UpdateRows& k, int64_t row) {
  const int64_t width = k.gradient.sums.cols;
  const UpdateState& s = k.state;
  for (const float* array : {s.value, s.momentum, s.history, s.history2, s.rate, s.sum}) {
    if (array) prefetchRow(array + row * width, width);
  }
  if (k.timestamps) __builtin_prefetch(k.timestamps + row);
}

template <class M>
HWY_FLATTEN void updateRowsWith(M method, const kernel::UpdateRows k) {
  const int64_t width = k.gradient.sums.cols;
  const int64_t count = *k.gradient.count;
  const int64_t lookAhead = std::clamp<int64_t>(512 / width, 2, 24);
  // Non-temporal stores of a short row cost its readers more latency than they save here.
  const NonTemporalWriter writer(k.nonTemporal && width >= 64);
  int64_t fetched = 0;
  LazyDecay decay = k.step.decaySince(k.step.denseTimestamps());
  DivergenceCheck divergence;
  for (int64_t i = 0; i < count; ++i) {
    for (; fetched < std::min(i + 1 + lookAhead, count); ++fetched) {
      prefetchState(k, k.gradient.rows[fetched]);
    }
    const int64_t row = k.gradient.rows[i];
    if (k.timestamps)
      decay = k.step.decaySince(std::exchange(k.timestamps[row], {k.step.batch, k.step.batch}));
    const float* g = k.gradient.sums.row(i);
    const Range elements{row * width, (row + 1) * width};
    forEachValue(k.state, elements, writer, [&](const UpdateState& state, auto at, int64_t offset) {
      divergence.add(at, update(method, k.step, state, decay, at, at.load(g + offset)));
    });
  }
  divergence.report(k.step.batch, k.diverged);
}

/// Rows that are much narrower than a vector are copied side by side, and updated as a dense array.
template <int kWidth>
void updateNarrowRows(const kernel::UpdateRows& k) {
  constexpr int64_t kBlockRows = 64;
  using Array = float* UpdateState::*;
  constexpr Array kArrays[] = {&UpdateState::value,   &UpdateState::momentum,
                               &UpdateState::history, &UpdateState::history2,
                               &UpdateState::rate,    &UpdateState::sum};
  float copies[std::size(kArrays)][kBlockRows * kWidth];
  const int32_t* rows = k.gradient.rows;
  const int64_t count = *k.gradient.count;
  forEachBlock({0, count}, kBlockRows, [&](Range block) {
    DenseUpdate dense{.step = k.step,
                      .gradients = {0, 1},
                      .elements = {0, block.size() * kWidth},
                      .diverged = k.diverged};
    for (size_t a = 0; a < std::size(kArrays); ++a) {
      const float* array = k.state.*kArrays[a];
      if (!array) continue;
      dense.state.*kArrays[a] = copies[a];
      for (int64_t i = block.begin; i < block.end; ++i) {
        __builtin_prefetch(array + int64_t{rows[std::min(i + kBlockRows, count - 1)]} * kWidth);
        std::copy_n(array + int64_t{rows[i]} * kWidth, kWidth,
                    &copies[a][(i - block.begin) * kWidth]);
      }
    }
    const float* gradient = k.gradient.sums.row(block.begin);
    updateDense({.parameters = {&dense, 1}, .gradients = {&gradient, 1}});
    for (size_t a = 0; a < std::size(kArrays); ++a) {
      float* array = k.state.*kArrays[a];
      for (int64_t i = block.begin; array && i < block.end; ++i)
        std::copy_n(&copies[a][(i - block.begin) * kWidth], kWidth,
                    array + int64_t{rows[i]} * kWidth);
    }
  });
}

void updateRows(const kernel::UpdateRows& k) {
  const bool areRowsAlike = !k.timestamps && !k.state.mask;
  if (areRowsAlike && k.gradient.sums.cols == 1) return updateNarrowRows<1>(k);
  if (areRowsAlike && k.gradient.sums.cols == 2) return updateNarrowRows<2>(k);
  withMethodOf(k.step, [&](auto method) { updateRowsWith(method, k); });
}

void catchUpRows(const kernel::CatchUpRows k) {
  for (int64_t row = k.rows.begin; row < k.rows.end; ++row) {
    if (!k.isBehind(row)) continue;
    const LazyDecay decay = k.decayOf(row);
    if (k.advancesTimestamps()) k.timestamps[row].caughtUp = k.step.batch;
    const UpdateState state = offsetBy(k.state, row * k.width);
    forEachVec(k.width, [&](auto at) { catchUp<Vec>(k.step, state, decay, at); });
  }
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
PADDLE_CPU_KERNEL(UpdateDense, updateDense)
PADDLE_CPU_KERNEL(UpdateRows, updateRows)
PADDLE_CPU_KERNEL(CatchUpRows, catchUpRows)
}  // namespace paddle::cpu
#endif
