#pragma once

#include <map>
#include <vector>

#include "paddle/kernels/SparseRowGrad.h"
#include "paddle/parameter/DeferredGemm.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// One replica's gradient of one parameter. It is the sum of three parts, each of which takes
/// memory only once it is used:
///  - a dense array, for ops that read the whole parameter;
///  - sparse rows, for ops that read a few rows, such as embedding lookups;
///  - deferred GEMMs, which become part of a dense array before the update.
class alignas(64) Gradient {
 public:
  Gradient(const Parameter& parameter, Device& device);

  Device& device() const { return *device_; }

  /// Makes the gradient zero, and keeps its memory.
  void clear();
  /// Call after the last contribution. The dense part of a `sparse_update` parameter, if it has
  /// one, becomes sparse rows that cover the whole parameter.
  void finish();

  // ---- The dense part

  /// Null if nothing was written to it.
  const float* dense() const { return dense_; }
  /// Where the next contribution goes. The caller must write all of it.
  OutputView denseOutput();
  /// Points the dense part at other memory on the same device, which must last until `clear`.
  void setDense(const float* values) {
    dense_ = values;
    denseOnEachGpu_.clear();
  }
  void clearDense() { setDense(nullptr); }
  /// Once the dense part is the sum over all replicas, its copy on each GPU. Otherwise empty.
  const std::vector<const float*>& denseOnEachGpu() const { return denseOnEachGpu_; }
  void addDenseCopy(const float* values) { denseOnEachGpu_.push_back(values); }

  // ---- The sparse rows

  SparseRowGrad sparse() const;
  /// Adds xᵀ · dy.
  void addRows(const CsrView& x, const ConstMatrix& dy);
  void clearSparse();

  // ---- Deferred GEMMs

  /// Adds xᵀ · dy for each of the parameter's blocks. The GEMM runs at the latest time that pays:
  ///  - after the backward pass, once for all replicas, if the weight is large and the factors
  ///    are less to send between threads than the gradient (`isCheaperAsFactors`);
  ///  - else, in a loop, at `flush`, so that all steps make one tall GEMM and not a flat one each;
  ///  - else at once.
  void addGemm(std::span<const GradientFactors> blocks, LoopUse use = {});
  /// Runs the deferred GEMMs that are not for all replicas. Each runs in the scope of the object
  /// that `scopeOf(const Node&)` returns.
  template <class ScopeOf>
  void flush(const ScopeOf& scopeOf);
  /// Appends the factors that `flush` has left. The machine multiplies those of all replicas.
  void listDeferred(std::vector<GradientFactors>& parts) const;
  /// How many replicas, on CPU threads, will run GEMMs together. With 1, `flush` leaves nothing.
  void setGemmReplicas(int count) { gemmReplicas_ = count; }

  /// Adds the dense part and the sparse rows to `rows`. Waits for the device.
  void addOnHost(std::map<int64_t, std::vector<float>>& rows) const;

 private:
  /// Whether to leave `factors` for all replicas, on top of the `rowsBefore` that already are.
  bool isCheaperAsFactors(const GradientFactors& factors, int64_t rowsBefore) const;
  DeferredGemm& deferredGemm(LoopUse use, int64_t offset);

  const Parameter* parameter_;
  Device* device_;

  DeviceArray<float> denseBuffer_;
  const float* dense_ = nullptr;
  std::vector<const float*> denseOnEachGpu_;

  // The fields of SparseRowGrad.
  int64_t sparseCount_ = 0;
  DeviceArray<int32_t> rows_;
  DeviceArray<int32_t> sources_;
  DeviceArray<float> scales_;
  RowStack vectors_;
  DeviceArray<int32_t> allRows_;  // 0, 1, 2, ...

  int gemmReplicas_ = 1;
  // The first is for all ops outside loops. The rest are in order of first use, which fixes the
  // order of the sums.
  std::vector<DeferredGemm> deferred_;
};

template <class ScopeOf>
void Gradient::flush(const ScopeOf& scopeOf) {
  int64_t rowsLeft = deferred_[0].rows();
  OutputView dw;
  for (DeferredGemm& gemm : std::span(deferred_).subspan(1)) {
    if (gemm.rows() == 0) continue;
    const GradientFactors factors = gemm.factors();
    if (isCheaperAsFactors(factors, rowsLeft)) {
      rowsLeft += gemm.rows();
      continue;
    }
    [[maybe_unused]] const auto scope = scopeOf(*gemm.use().node);
    if (gemm.offset() == 0) dw = denseOutput();  // The blocks of one use follow each other.
    blockGradientGemms({&factors, 1}, {{dw.data + gemm.offset()}, dw.accumulates}, *device_);
    gemm.clear();
  }
}

/// One replica's, in the order of the parameters.
using Gradients = std::vector<Gradient>;

/// Zero gradients on `device`. Those of parameters in host memory are on `host`, if it is given.
Gradients gradientsFor(const Parameters& parameters, Device& device, Device* host = nullptr);

/// The sum over the replicas of one parameter's gradient, on the host: the rows that have any.
std::map<int64_t, std::vector<float>> sumOnHost(std::span<const Gradients> replicas,
                                                size_t parameter);

/// The same as a dense array.
std::vector<float> denseSumOnHost(std::span<const Gradients> replicas, size_t index,
                                  const Parameter& parameter);

/// Coalesces sparse gradients, so that each distinct row appears once with its sum. It owns the
/// result, which lasts until the next call.
class RowCoalescer {
 public:
  explicit RowCoalescer(Device& device)
      : device_(&device), count_(device, 1), rows_(device), sums_(device) {}

  /// Takes only the rows that hash to `partition`. At most `maxRows` can be distinct.
  kernel::CoalescedRows coalesce(std::span<const SparseRowGrad> parts, int64_t maxRows,
                                 int64_t width, Partition partition);

 private:
  Device* device_;
  DeviceArray<int32_t> count_;
  DeviceArray<int32_t> rows_;
  DeviceArray<float> sums_;
};

}  // namespace paddle
