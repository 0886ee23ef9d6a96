// Attention for a block of queries at a time, as small GEMMs on copies of one head's keys and
// values.

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "paddle/backend/cpu/Attention.cpp"
#include <hwy/foreach_target.h>

#include "paddle/backend/cpu/GemmMicrokernel-inl.h"
#include "paddle/backend/cpu/Scratch.h"
#include "paddle/kernels/Attention.h"

HWY_BEFORE_NAMESPACE();
namespace paddle::cpu::HWY_NAMESPACE {

constexpr int64_t kQueryBlock = 8 * kTileRows;
constexpr int64_t kKeyBlock = 256;

HWY_INLINE int64_t wholeVecs(int64_t count) { return divCeil(count, kLanes) * kLanes; }

/// Working memory whose rows are whole vectors. An odd stride, in cache lines, spreads a column
/// over the cache's sets.
struct PaddedMatrix {
  PaddedMatrix(int64_t rows, int64_t cols)
      : memory(rows * strideFor(cols)),
        all{memory.data(), rows, wholeVecs(cols), strideFor(cols)} {}

  static int64_t strideFor(int64_t cols) {
    return cols <= 64 ? wholeVecs(cols) : (divCeil(cols, 16) | 1) * 16;
  }

  /// These two pad with zeros.
  void copy(const ConstMatrix& x) const {
    for (int64_t i = 0; i < x.rows; ++i) {
      forEachVec(x.cols, [&](auto at) { AllLanes{at.index}.store(all.row(i), at.load(x.row(i))); });
    }
  }
  void copyTransposed(const ConstMatrix& x) const {
    forEachBlock({0, x.rows}, 4, [&](Range rows) {
      int64_t j = 0;
      for (; rows.size() == 4 && j + 4 <= x.cols; j += 4)
        transpose4x4(x.row(rows.begin) + j, x.stride, all.row(j) + rows.begin, all.stride);
      for (; j < x.cols; ++j) {
        for (int64_t i = rows.begin; i < rows.end; ++i) all.row(j)[i] = x.row(i)[j];
      }
    });
    for (int64_t j = 0; j < x.cols; ++j) std::fill(all.row(j) + x.rows, all.row(j) + all.cols, 0.F);
  }

  void zero() const { std::fill_n(all.data, all.rows * all.stride, 0.F); }
  void writeTo(const OutputView& y) const {
    for (int64_t i = 0; i < y.rows; ++i)
      writeRow(y, i, [&](auto at) { return at.load(all.row(i)); });
  }

  Scratch memory;
  Matrix all;
};

HWY_INLINE StridedMatrix strided(const ConstMatrix& x) { return {x.data, x.stride}; }
HWY_INLINE StridedMatrix transposed(const ConstMatrix& x) { return {x.data, 1, x.stride}; }
HWY_INLINE Range padded(Range keys) { return {keys.begin, wholeVecs(keys.end)}; }

/// One copy of its many microkernels serves all products here.
HWY_NOINLINE void smallProduct(StridedMatrix a, ConstMatrix b, OutputView c) { smallGemm(a, b, c); }

/// 0 for the keys that dropout takes away, and 1 / (1 − rate) for the others.
HWY_INLINE Vec dropoutFactors(RandomKey key, int64_t firstKey, float rate) {
  float draws[kLanes];
  const auto first = static_cast<uint32_t>(firstKey);
#pragma omp simd
  for (uint32_t lane = 0; lane < kLanes; ++lane) draws[lane] = key.uniform(first + lane);
  return select(AllLanes{0}.load(draws) < rate, 0, 1 / (1 - rate));
}

/// Turns the scores that a query sees into probabilities times the sum that it returns.
HWY_INLINE float exponentiate(const kernel::Attention& k, int64_t row, int64_t head, float* scores,
                              int64_t count) {
  Vec peaks = -kInfinity;
  forEachVec(count, [&](auto at) { peaks = atLeast(peaks, at.pad(at.load(scores), -kInfinity)); });
  const float peak = maxOfLanes(peaks);
  const float scale = k.scale();
  const float sum = sumOver(count, [&](auto at) {
    const Vec e = exp((at.load(scores) - peak) * scale);
    at.store(scores,
             k.dropRate > 0 ? e * dropoutFactors(k.rowKeys[row][head], at.index, k.dropRate) : e);
    return e;
  });
  if (k.logSums.data) k.logSums.row(row)[head] = peak * scale + std::log(sum);
  return sum;
}

/// Every `parts`-th block of queries of one sequence, in the heads that read one key head.
void attendWith(const kernel::Attention& k, const kernel::AttentionSequence& sequence,
                int64_t keyHead, Partition part) {
  const int64_t width = k.headWidth();
  const int64_t keyCount = sequence.keys.size();
  const PaddedMatrix keys(width, keyCount);
  const PaddedMatrix values(keyCount, width);
  const PaddedMatrix scores(kQueryBlock, keyCount);
  const PaddedMatrix sums(kQueryBlock, width);
  keys.copyTransposed(k.k.rowRange(sequence.keys).columnRange(k.columnsOf(keyHead)));
  values.copy(k.v.rowRange(sequence.keys).columnRange(k.columnsOf(keyHead)));

  for (int64_t head = keyHead * k.headsPerKeyHead(); head < (keyHead + 1) * k.headsPerKeyHead();
       ++head) {
    forEachBlock({0, sequence.queries.size()}, kQueryBlock, [&](Range block) {
      if (block.begin / kQueryBlock % part.count != part.index) return;
      const Range rows{sequence.queries.begin + block.begin, sequence.queries.begin + block.end};
      const Matrix p = scores.all.rowRange({0, rows.size()});
      const Range seen{0, k.visibleKeys(sequence, block.end - 1)};
      forEachBlock(seen, kKeyBlock, [&](Range some) {
        smallProduct(strided(k.q.rowRange(rows).columnRange(k.columnsOf(head))),
                     keys.all.columnRange(padded(some)), storeIn(p.columnRange(padded(some))));
      });
      float totals[kQueryBlock];
      for (int64_t i = 0; i < rows.size(); ++i) {
        const int64_t visible = k.visibleKeys(sequence, block.begin + i);
        totals[i] = exponentiate(k, rows.begin + i, head, p.row(i), visible);
        std::fill(p.row(i) + visible, p.row(i) + seen.end, 0.F);
      }
      forEachBlock(seen, kKeyBlock, [&](Range some) {
        smallProduct(strided(p.columnRange(some)), values.all.rowRange(some),
                     {sums.all.rowRange({0, rows.size()}), some.begin > 0});
      });
      for (int64_t i = 0; i < rows.size(); ++i) {
        const float share = 1 / totals[i];
        write(k.y.row(rows.begin + i) + head * width, width, false,
              [&](auto at) { return keyCount > 0 ? share * at.load(sums.all.row(i)) : Vec(0); });
      }
    });
  }
}

/// The backward pass of one sequence and key head. Its sums over the queries go in order.
class AttentionBackward {
 public:
  AttentionBackward(const kernel::AttentionGradient& work,
                    const kernel::AttentionSequence& sequence, int64_t keyHead)
      : work_(work), k_(work.forward), sequence_(sequence), keyHead_(keyHead) {}

  void run() const {
    const auto own = [&](const auto& matrix) {
      return matrix.rowRange(sequence_.keys).columnRange(k_.columnsOf(keyHead_));
    };
    keys_.copy(own(k_.k));
    keysTransposed_.copyTransposed(own(k_.k));
    valuesTransposed_.copyTransposed(own(k_.v));
    dKeys_.zero();
    dValues_.zero();
    for (int64_t i = 0; i < k_.headsPerKeyHead(); ++i)
      forEachBlock(sequence_.queries, kQueryBlock,
                   [&](Range rows) { addQueries(rows, keyHead_ * k_.headsPerKeyHead() + i); });
    dKeys_.writeTo(own(work_.dk));
    dValues_.writeTo(own(work_.dv));
  }

 private:
  void addQueries(Range rows, int64_t head) const {
    const auto own = [&](const auto& matrix) {
      return matrix.rowRange(rows).columnRange(k_.columnsOf(head));
    };
    const Range all{0, rows.size()};
    queries_.copy(own(k_.q));
    dOutputs_.copy(own(work_.dy));
    dQueries_.zero();
    for (int64_t i = 0; i < rows.size(); ++i) {
      const float* y = own(k_.y).row(i);
      work_.rowDots.row(rows.begin + i)[head] =
          sumOver(width_, [&](auto at) { return at.load(y) * at.load(dOutputs_.all.row(i)); });
    }
    forEachBlock({0, k_.visibleKeys(sequence_, rows.end - 1 - sequence_.queries.begin)}, kKeyBlock,
                 [&](Range some) {
                   const Matrix p =
                       probabilities_.all.rowRange(all).columnRange({0, wholeVecs(some.size())});
                   const Matrix dScores = dScores_.all.rowRange(all).columnRange({0, p.cols});
                   smallProduct(strided(queries_.all),
                                keysTransposed_.all.columnRange(padded(some)), storeIn(p));
                   smallProduct(strided(dOutputs_.all),
                                valuesTransposed_.all.columnRange(padded(some)), storeIn(dScores));
                   for (int64_t i = 0; i < rows.size(); ++i)
                     differentiateSoftmax(rows.begin + i, head, some, p.row(i), dScores.row(i));
                   smallProduct(transposed(p), dOutputs_.all.rowRange(all),
                                addTo(dValues_.all.rowRange(some)));
                   smallProduct(transposed(dScores), queries_.all.rowRange(all),
                                addTo(dKeys_.all.rowRange(some)));
                   smallProduct(strided(dScores), keys_.all.rowRange(some),
                                addTo(dQueries_.all.rowRange(all)));
                 });
    dQueries_.writeTo(own(work_.dq));
  }

  /// Turns scores into probabilities, and their gradient into that of the scores.
  HWY_INLINE void differentiateSoftmax(int64_t row, int64_t head, Range keys, float* p,
                                       float* d) const {
    const int64_t visible = std::clamp<int64_t>(
        k_.visibleKeys(sequence_, row - sequence_.queries.begin) - keys.begin, 0, keys.size());
    const float scale = k_.scale();
    const float logSum = k_.logSums.row(row)[head];
    const float dot = work_.rowDots.row(row)[head];
    const float rate = k_.dropRate;
    const RandomKey key = rate > 0 ? k_.rowKeys[row][head] : RandomKey();
    forEachVec(visible, [&](auto at) {
      const Vec probability = exp(at.load(p) * scale - logSum);
      const Vec kept = rate > 0 ? dropoutFactors(key, keys.begin + at.index, rate) : Vec(1);
      at.store(d, scale * probability * (kept * at.load(d) - dot));
      at.store(p, kept * probability);
    });
    std::fill(p + visible, p + keys.size(), 0.F);
    std::fill(d + visible, d + keys.size(), 0.F);
  }

  const kernel::AttentionGradient& work_;
  const kernel::Attention& k_;
  kernel::AttentionSequence sequence_;
  int64_t keyHead_;
  int64_t width_ = k_.headWidth();
  int64_t keyCount_ = sequence_.keys.size();

  PaddedMatrix keys_{keyCount_, width_};
  PaddedMatrix keysTransposed_{width_, keyCount_};
  PaddedMatrix valuesTransposed_{width_, keyCount_};
  PaddedMatrix dKeys_{keyCount_, width_};
  PaddedMatrix dValues_{keyCount_, width_};
  // Of one block of queries:
  PaddedMatrix queries_{kQueryBlock, width_};
  PaddedMatrix dOutputs_{kQueryBlock, width_};
  PaddedMatrix dQueries_{kQueryBlock, width_};
  PaddedMatrix probabilities_{kQueryBlock, std::min(kKeyBlock, keyCount_)};
  PaddedMatrix dScores_{kQueryBlock, std::min(kKeyBlock, keyCount_)};
};

/// An item is a part of a key head of a sequence.
void attention(const kernel::Attention& k, int parts, Range items) {
  for (int64_t i = items.begin; i < items.end; ++i)
    attendWith(k, k.sequences[i / parts / k.keyHeads()], i / parts % k.keyHeads(),
               {static_cast<int>(i % parts), parts});
}

void attentionGradient(const kernel::AttentionGradient& work, Range items) {
  const int64_t keyHeads = work.forward.keyHeads();
  for (int64_t i = items.begin; i < items.end; ++i)
    AttentionBackward(work, work.forward.sequences[i / keyHeads], i % keyHeads).run();
}

}  // namespace paddle::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace paddle::cpu {
namespace {

int64_t keyHeadsInBatch(const kernel::Attention& k) { return k.sequenceCount * k.keyHeads(); }

double cyclesPerKeyHead(const kernel::Attention& k) {
  const int64_t queries = k.q.rows / std::max<int64_t>(k.sequenceCount, 1) * k.headsPerKeyHead();
  return 200 + static_cast<double>(k.longest * (queries + 8)) * (2 + k.headWidth() / 8.);
}

}  // namespace

HWY_EXPORT(attention);

template <>
void run(const kernel::Attention& k) {
  if (k.sequenceCount == 0) return;
  // The queries are divided too, if the heads alone would leave threads idle.
  const auto parts = static_cast<int>(
      std::clamp<int64_t>(parallelThreads() / keyHeadsInBatch(k), 1, 1 + k.q.rows / 256));
  parallelFor(keyHeadsInBatch(k) * parts, cyclesPerKeyHead(k) / parts, [&](Range items) {
    HWY_DYNAMIC_DISPATCH(attention)(k, parts, items);
  });
}

PADDLE_CPU_PARALLEL_KERNEL(AttentionGradient, attentionGradient, keyHeadsInBatch(k.forward),
                           2.5 * cyclesPerKeyHead(k.forward))
}  // namespace paddle::cpu
#endif
