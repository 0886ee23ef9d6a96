#include "paddle/ops/dense/BatchedMatmul.h"

#include <array>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Products.h"
#include "paddle/ops/dense/Elementwise.h"

namespace paddle {
namespace {

/// Each of the three block products is a derivative of Σ perBlock[k] · vector[j] · blocks[k, j], so
/// the gradients of one are the other two.
struct BlockProductOp : Op {
  enum Role { kPerBlock, kVector, kBlocks };
  using Factors = std::array<ConstMatrix, 3>;  // By role.

  BlockProductOp(Role first, Role second, Role result) : inputs{first, second}, output(result) {}

  void forward(OpContext& context) const override {
    compute(output, factorsOf(context), storeIn(context.newOutput()), context);
  }

  void backward(OpContext& context) const override {
    Factors factors = factorsOf(context);
    factors[output] = context.outputGradient();
    for (const int i : {0, 1}) {
      if (context.wantsGradient(i)) compute(inputs[i], factors, context.inputGradient(i), context);
    }
  }

  Factors factorsOf(const OpContext& context) const {
    Factors factors;
    for (const int i : {0, 1}) factors[inputs[i]] = context.matrix(i);
    return factors;
  }

  static void compute(Role role, const Factors& factors, const OutputView& result,
                      OpContext& context) {
    const auto& [perBlock, vector, blocks] = factors;
    switch (role) {
      case kPerBlock: return context.run(kernel::DotEachBlock{vector, blocks, result});
      case kVector: return context.run(kernel::CombineBlocks{perBlock, blocks, result});
      case kBlocks: return context.run(kernel::ScaleIntoBlocks{perBlock, vector, result});
    }
  }

  OpAttributes attributes() const override {
    constexpr std::array kNames{"dot_each_block", "combine_blocks", "outer_product"};
    return {kNames[output]};
  }

  std::array<Role, 2> inputs;
  Role output;
};

using enum BlockProductOp::Role;

struct CircularConvolutionOp : Op {
  enum Input { kX, kTaps };

  void forward(OpContext& context) const override {
    const ConstMatrix taps = context.matrix(kTaps);
    context.run(kernel::CircularConvolution{context.matrix(kX), taps, taps.cols / 2, 1,
                                            storeIn(context.newOutput())});
  }

  void backward(OpContext& context) const override {
    const ConstMatrix dy = context.outputGradient();
    const ConstMatrix taps = context.matrix(kTaps);
    const int64_t center = taps.cols / 2;
    if (context.wantsGradient(kX))
      context.run(kernel::CircularConvolution{dy, taps, center, -1, context.inputGradient(kX)});
    if (context.wantsGradient(kTaps)) {
      context.run(kernel::CircularConvolution{context.matrix(kX), dy, center, 1,
                                              context.inputGradient(kTaps)});
    }
  }

  OpAttributes attributes() const override { return {"circular_convolution"}; }
};

}  // namespace

Value outerProduct(Value a, Value b) {
  return emit(BlockProductOp(kPerBlock, kVector, kBlocks), {a, b},
              a.type().dense(a.width() * b.width()));
}

Value dotEachBlock(Value vector, Value blocks) {
  return emit(BlockProductOp(kVector, kBlocks, kPerBlock), {vector, blocks},
              vector.type().dense(blocks.width() / vector.width()));
}

Value combineBlocks(Value weights, Value blocks) {
  return emit(BlockProductOp(kPerBlock, kBlocks, kVector), {weights, blocks},
              weights.type().dense(blocks.width() / weights.width()));
}

Value repeatWhole(Value x, int64_t times) {
  return times == 1 ? x : outerProduct(filled(x, times, 1), x);
}

Value repeatEachColumn(Value x, int64_t times) {
  return times == 1 ? x : outerProduct(x, filled(x, times, 1));
}

Value circularConvolution(Value x, Value taps) {
  return emit(CircularConvolutionOp{}, {x, taps}, x.type());
}

}  // namespace paddle
