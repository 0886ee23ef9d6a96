#pragma once

#include "paddle/graph/Executor.h"

namespace paddle {

// Shape checks for ops. They throw an Error for the user.
void checkSameRows(const Tensor& a, const Tensor& b);
void checkSameWidth(int64_t a, int64_t b);

/// An op's access to its inputs, outputs, gradients, scratch memory and device while it runs.
class OpContext {
 public:
  OpContext(Executor& executor, const Node& node) : executor_(executor), node_(node) {}

  Device& device() const { return executor_.deviceAt(node_.location.onHost); }
  /// The GPU for an op on the host, and the host for one on the GPU.
  Device& otherDevice() const { return executor_.deviceAt(!node_.location.onHost); }
  template <class K>
  void run(const K& kernel) const {
    device().run(kernel);
  }
  const SourceLocation& location() const { return node_.location; }

  int inputCount() const { return static_cast<int>(node_.inputs.size()); }
  const Tensor& input(int i) const { return executor_.values_[node_.inputs[i]]; }
  ConstMatrix matrix(int i) const { return input(i).matrix(); }
  bool isParameter(int i) const { return info(node_.inputs[i]).parameter != ValueInfo::kNone; }
  /// A copy on the host. Waits for the device.
  HostTensor inputOnHost(int i) const { return toHost(device(), input(i)); }

  /// Where kernels can read a host array, until the op returns.
  template <class T>
  const T* onDevice(const std::vector<T>& items) {
    return staged(device(), items);
  }

  /// Working memory, until the op returns.
  Matrix scratch(int64_t rows, int64_t cols);
  template <class T>
  MatrixView<T> scratchOf(int64_t rows, int64_t cols) {
    return {reinterpret_cast<T*>(scratch(rows, cols * (sizeof(T) / sizeof(float))).data), rows,
            cols};
  }

  /// For an op that computes on the host: writes its contiguous result to an output on the device.
  void writeFromHost(const std::vector<float>& values, const OutputView& output);

  /// A random key for each row of `tensor`, on the device. It depends on the batch, the row's
  /// sample, its position in that sample, and `op`.
  const RandomKey* rowKeys(const Tensor& tensor, RandomKey op);

  bool isInLoop() const { return executor_.isLoopStep_; }
  PackedWeightCache& packedWeights() const { return executor_.workspace_->packedWeights; }

  const Randomness& randomness() const { return executor_.randomness_; }

  /// The node's state on this executor, which is constructed from `arguments` at its first use.
  template <std::derived_from<OpState> T, class... Arguments>
  T& state(Arguments&&... arguments) {
    std::unique_ptr<OpState>& state = executor_.states_[&node_];
    if (!state) state = std::make_unique<T>(std::forward<Arguments>(arguments)...);
    return static_cast<T&>(*state);
  }

  /// For an op that runs a plan of its own.
  const Executor& executor() const { return executor_; }
  Gradients& parameterGradients() const { return *executor_.parameterGradients_; }

  // ---- Forward

  /// Allocates a dense output of a row-wise op. All inputs except parameters must have the same
  /// number of rows, and the output takes the first one's sequence offsets.
  Matrix newOutput(int i = 0);
  /// The same for an output of ids.
  int32_t* newIdOutput(int i = 0);
  /// A dense output of any shape. `cols` may differ from the type's only if that is kVariableWidth.
  Matrix newOutput(int i, int64_t rows, int64_t cols, const SequenceOffsets* sequences);
  int32_t* newIdOutput(int i, int64_t rows, const SequenceOffsets* sequences);
  /// Empty sequence offsets, for an output whose rows are grouped anew. They last until the step
  /// ends.
  SequenceOffsets& newSequences(int output = 0);
  /// For an op that assembles an output itself, from memory that its other outputs own.
  Tensor& outputTensor(int i = 0) const { return executor_.values_[node_.outputs[i]]; }
  /// Makes output 0 a view of input 0.
  void aliasInput();
  /// Makes the op an identity for this batch: its consumers read input 0 and send their gradients
  /// straight to it, so the op's own output has no gradient.
  void bypass();
  /// After the batch, updates input i, a parameter: w ← decay · w + (1 − decay) · x.
  void updateMovingAverage(int i, const ConstMatrix& x, float decay) const {
    executor_.movingAverages().add(info(node_.inputs[i]).parameter, x, decay, device());
  }

  // ---- Backward

  ConstMatrix output(int i = 0) const { return outputTensor(i).matrix(); }
  bool hasOutputGradient(int i) const { return executor_.hasGradient_[node_.outputs[i]]; }
  /// The sum over all consumers. The op may overwrite it.
  Matrix outputGradient(int i = 0);

  /// Whether input i requires a gradient (PyTorch's needs_input_grad).
  bool needsGradient(int i) const { return executor_.plan_.storage[node_.inputs[i]].needsGradient; }
  /// Where the op's contribution to an input's gradient goes. It must write all of it.
  OutputView inputGradient(int i);
  /// Adds xᵀ · dy to the gradient of input i, a weight that consists of `blocks` laid end to end.
  /// If it is a parameter, the GEMM may be deferred: see `Gradient::addGemm`.
  void addWeightGradient(int i, std::initializer_list<GradientFactors> blocks);
  /// For a sparse gradient of input i, a parameter of which the op read only some rows.
  Gradient& parameterGradient(int i) const;

 private:
  const ValueInfo& info(ValueId id) const { return executor_.plan_.graph.values[id]; }
  const Tensor& commonRows() const;

  Executor& executor_;
  const Node& node_;
  size_t scratchInUse_ = 0;
};

}  // namespace paddle
