#pragma once

#include <map>
#include <vector>

#include "paddle/parameter/GradientFactors.h"
#include "paddle/parameter/Parameter.h"

namespace paddle {

/// What one thread's slice of a batch adds to a parameter's gradient. Ops that read all of the
/// parameter write a dense part. Ops that read a few of its rows only list terms, which costs
/// nothing for the other rows. Memory is taken for a part when it is first used.
class alignas(64) Gradient {
 public:
  Gradient(const Parameter& parameter, Device& device);

  void clear();

  /// Where the next contribution to the dense part goes.
  OutputView denseOutput();
  /// Adds xᵀ · dy.
  void addRows(const CsrView& x, const ConstMatrix& dy);

  /// Lets `keep` take factors, which so many threads will multiply together.
  void shareProductsAmong(int threads) { sharers_ = threads; }
  /// Adds the product as its factors, if they are less to send between threads. Says whether it
  /// did.
  bool keep(const GradientFactors& factors);
  GradientFactors factors() const { return factors_.sum(); }

  /// Replaces the dense part by numbers on the same device, which must stay until `clear`.
  void setDense(const float* numbers) { densePart_ = numbers; }
  void clearDense() { densePart_ = nullptr; }
  void clearSparse();

  Device& device() const { return *device_; }
  /// Null if nothing was written to it.
  const float* dense() const { return densePart_; }
  SparseRowGrad sparse() const;

  /// Call after the last contribution. A `sparse_update` parameter's dense part, if it has one,
  /// becomes terms that touch every row.
  void finish();

  void addOnHost(std::map<int64_t, std::vector<float>>& rows) const;

 private:
  const Parameter* parameter_;
  Device* device_;
  DeviceArray<float> dense_;
  const float* densePart_ = nullptr;

  DeviceArray<int32_t> rows_;
  DeviceArray<int32_t> sources_;
  DeviceArray<float> scales_;
  RowStack vectors_;
  int64_t termCount_ = 0;
  DeviceArray<int32_t> everyRow_;

  int sharers_ = 1;
  FactorStack factors_;
};

/// One thread's, in the order of the parameters.
using Gradients = std::vector<Gradient>;

/// The sum of all threads' gradients of one parameter, on the host: the rows that have any.
std::map<int64_t, std::vector<float>> sumOnHost(std::span<const Gradients> threads,
                                                size_t parameter);

/// The same with every row.
std::vector<float> denseSumOnHost(std::span<const Gradients> threads, size_t index,
                                  const Parameter& parameter);

/// Those of parameters in the host's memory go to `host`, if it is given.
Gradients gradientsFor(const Parameters& parameters, Device& device, Device* host = nullptr);

}  // namespace paddle
