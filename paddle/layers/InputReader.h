#pragma once

#include "paddle/layers/Lowering.h"

namespace paddle {

/// The inputs of a layer or an evaluator, and the demands it can make of them. Each complaint
/// names the reader, its config line and the input.
class InputReader {
 public:
  /// `arguments` name the output that each input takes from its layer. Empty is the usual one.
  InputReader(Lowering& lowering, std::vector<std::string> names,
              std::vector<std::string> arguments = {})
      : lowering_(lowering), names_(std::move(names)), arguments_(std::move(arguments)) {}

  int inputCount() const { return static_cast<int>(names_.size()); }

  /// That of the layer that input i comes from.
  const LayerConfig& inputConfig(int i) const;

  /// Input i, of whatever kind.
  Value any(int i) const;
  /// Its width may be kVariableWidth, so the reader must not rely on it.
  Value dense(int i) const;
  /// A `width` of kVariableWidth asks for that of input 0. What only a batch can show is checked
  /// in each batch, here and below.
  Value dense(int i, int64_t width) const;
  /// Dense, and as wide as its layer declares.
  Value sized(int i) const;
  /// Sized, and a sequence, which may be nested.
  Value sequence(int i) const;
  Value sequence(int i, int64_t width) const;
  /// Of whatever kind, but at `level` or deeper.
  void requireLevel(int i, Level level) const;
  /// Sized, if it is dense.
  Value denseOrSparse(int i) const;
  /// All of them, sized.
  std::vector<Value> allDense() const;
  Value sparse(int i, int64_t width) const;
  /// Ids of any range, even if the input has a dense value too.
  Value ids(int i) const;
  Value ids(int i, IdLimit limit) const;
  /// Ids that name one of the columns of `scores`.
  Value labels(int i, Value scores) const;
  /// Ids that name one of `rows` rows, or are −1 for none.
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
