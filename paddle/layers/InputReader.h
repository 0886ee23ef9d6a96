#pragma once

#include "paddle/layers/Lowering.h"

namespace paddle {

/// Gives a layer or an evaluator its inputs, and checks their types. Each error names the layer,
/// its line in the config and the input.
class InputReader {
 public:
  /// `arguments` has each input's `input_layer_argument`, which selects a secondary output of its
  /// layer. An empty one selects the main output.
  InputReader(Lowering& lowering, std::vector<std::string> names,
              std::vector<std::string> arguments = {})
      : lowering_(lowering), names_(std::move(names)), arguments_(std::move(arguments)) {}

  int inputCount() const { return static_cast<int>(names_.size()); }

  /// The config of the layer that produces input i.
  const LayerConfig& inputConfig(int i) const;

  /// Input i, of any kind.
  Value any(int i) const;
  /// A dense input. Its width may be kVariableWidth.
  Value dense(int i) const;
  /// A dense input of this width; kVariableWidth stands for that of input 0. Here and below, what
  /// cannot be checked while lowering is checked for each batch.
  Value dense(int i, int64_t width) const;
  /// A dense input of fixed width: the size that its layer declares.
  Value sized(int i) const;
  /// A `sized` input that is a sequence, nested or not.
  Value sequence(int i) const;
  Value sequence(int i, int64_t width) const;
  /// Checks that the input is at `level` or deeper.
  void requireLevel(int i, SequenceLevel level) const;
  /// A sparse input, or a `sized` dense one.
  Value denseOrSparse(int i) const;
  /// All inputs, each `sized`.
  std::vector<Value> allDense() const;
  Value sparse(int i, int64_t width) const;
  /// The input's ids, with no check of their range. It may have a dense value too.
  Value ids(int i) const;
  Value ids(int i, IdLimit limit) const;
  /// Ids that are column indices of `scores`.
  Value labels(int i, Value scores) const;
  /// Ids that index an embedding table of `rows` rows, or are −1 for padding.
  Value rowIds(int i, int64_t rows) const;

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    paddle::fail("{}: {}", location().describe(), fmt::format(format, std::forward<Args>(args)...));
  }
  [[noreturn]] void failKind(int i, std::string_view wanted) const;

 protected:
  const SourceLocation& location() const { return lowering_.graph().location; }
  std::string describeInput(int i) const { return lowering_.describeLayer(names_[i]); }

  Lowering& lowering_;

 private:
  void requireSize(int i, int64_t width) const;

  std::vector<std::string> names_;
  std::vector<std::string> arguments_;
};

}  // namespace paddle
