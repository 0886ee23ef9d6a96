#include "paddle/ops/dense/BatchedMatmul.h"

#include <array>

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/BatchedMatmul.h"
#include "paddle/ops/dense/Vjp.h"

namespace paddle {
namespace {

/// The outer product, matrix · vector and vector · matrix are the three partial derivatives of
/// Σ perBlock[k] · vector[j] · blocks[k, j]. So the gradients of each are the other two.
struct BatchedMatmulOp : Op, HasVjp {
  enum Role { kPerBlock, kVector, kBlocks };
  using Operands = std::array<ConstMatrix, 3>;  // Indexed by Role.

  BatchedMatmulOp(Role first, Role second, Role result) : inputs{first, second}, output(result) {}

  void forward(OpContext& context) const override {
    compute(output, operandsOf(context), storeIn(context.newOutput()), context);
  }

  void backward(OpContext& context) const override {
    Operands operands = operandsOf(context);
    operands[output] = context.outputGradient();
    for (const int i : {0, 1}) {
      if (context.needsGradient(i)) compute(inputs[i], operands, context.inputGradient(i), context);
    }
  }

  void vjp(VjpContext& context) const override {
    std::array<Value, 3> operands;
    for (const int i : {0, 1}) operands[inputs[i]] = context.input(i);
    operands[output] = context.outputGradient();
    for (const int i : {0, 1}) {
      if (context.needsGradient(i)) context.addGradient(i, build(inputs[i], operands));
    }
  }

  static Value build(Role role, const std::array<Value, 3>& operands) {
    const auto& [perBlock, vector, blocks] = operands;
    if (role == kPerBlock) return batchedMatVec(vector, blocks);
    return role == kVector ? batchedVecMat(perBlock, blocks) : outerProduct(perBlock, vector);
  }

  Operands operandsOf(const OpContext& context) const {
    Operands operands;
    for (const int i : {0, 1}) operands[inputs[i]] = context.matrix(i);
    return operands;
  }

  static void compute(Role role, const Operands& operands, const OutputView& result,
                      OpContext& context) {
    const auto& [perBlock, vector, blocks] = operands;
    switch (role) {
      case kPerBlock: return context.run(kernel::BatchedMatVec{vector, blocks, result});
      case kVector: return context.run(kernel::BatchedVecMat{perBlock, blocks, result});
      case kBlocks: return context.run(kernel::BatchedOuter{perBlock, vector, result});
    }
  }

  OpAttributes attributes() const override {
    constexpr std::array kNames{"batched_mat_vec", "batched_vec_mat", "outer_product"};
    return {kNames[output]};
  }

  std::array<Role, 2> inputs;
  Role output;
};

using enum BatchedMatmulOp::Role;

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
    if (context.needsGradient(kX))
      context.run(kernel::CircularConvolution{dy, taps, center, -1, context.inputGradient(kX)});
    if (context.needsGradient(kTaps)) {
      context.run(kernel::CircularConvolution{context.matrix(kX), dy, center, 1,
                                              context.inputGradient(kTaps)});
    }
  }

  OpAttributes attributes() const override { return {"circular_convolution"}; }
};

}  // namespace

Value outerProduct(Value a, Value b) {
  return emit(BatchedMatmulOp(kPerBlock, kVector, kBlocks), {a, b},
              a.type().dense(a.width() * b.width()));
}

Value batchedMatVec(Value vector, Value blocks) {
  return emit(BatchedMatmulOp(kVector, kBlocks, kPerBlock), {vector, blocks},
              vector.type().dense(blocks.width() / vector.width()));
}

Value batchedVecMat(Value weights, Value blocks) {
  return emit(BatchedMatmulOp(kPerBlock, kBlocks, kVector), {weights, blocks},
              weights.type().dense(blocks.width() / weights.width()));
}

Value circularConvolution(Value x, Value taps) {
  return emit(CircularConvolutionOp{}, {x, taps}, x.type());
}

}  // namespace paddle
