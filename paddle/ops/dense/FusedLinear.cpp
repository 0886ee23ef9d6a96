#include "paddle/ops/dense/FusedLinear.h"

#include "paddle/graph/OpContext.h"
#include "paddle/kernels/Elementwise.h"
#include "paddle/kernels/Gemm.h"
#include "paddle/kernels/Reductions.h"
#include "paddle/kernels/SparseOps.h"
#include "paddle/ops/dense/Elementwise.h"
#include "paddle/ops/dense/HostCsr.h"
#include "paddle/ops/dense/PackedWeight.h"
#include "paddle/ops/dense/Shape.h"

namespace paddle {
namespace {

Value emitLinear(FusedLinearParts parts, Value first, int64_t width) {
  const Value result = emit(FusedLinearOp{}, {first}, first.type().dense(width));
  parts.width = width;
  parts.writeTo(first.graph->nodes.back());
  return result;
}

/// c = a · b or a · bᵀ, where b is input i in some shape.
kernel::Gemm gemmByInput(const ConstMatrix& a, int i, const ConstMatrix& b, bool transposed,
                         const OutputView& c, OpContext& context) {
  if (context.isParameter(i)) return PackedWeight(context, b, transposed).gemm(a, c);
  return {.a = a, .b = b, .transposeB = transposed, .c = c};
}

bool isGemm(const FusedLinearOp::Term& term, OpContext& context) {
  return term.weight && context.input(term.x).type.isDense();
}

ConstMatrix weightOf(const FusedLinearOp::Term& term, int64_t outputWidth, OpContext& context) {
  if (!term.isTransposed) return context.matrix(*term.weight);
  return {context.input(*term.weight).values, outputWidth, context.input(term.x).type.width};
}

kernel::Gemm gemmOf(const FusedLinearOp::Term& term, const OutputView& z, OpContext& context) {
  return gemmByInput(context.matrix(term.x), *term.weight, weightOf(term, z.cols, context),
                     term.isTransposed, z, context);
}

void addTransposedTermGradients(const FusedLinearOp::Term& term, const ConstMatrix& dz,
                                OpContext& context) {
  const Tensor& x = context.input(term.x);
  const ConstMatrix weight = weightOf(term, dz.cols, context);
  if (context.needsGradient(term.x))
    context.run(
        gemmByInput(dz, *term.weight, weight, false, context.inputGradient(term.x), context));
  if (!context.needsGradient(*term.weight)) return;
  if (x.type.isDense()) return context.addWeightGradient(*term.weight, {{dz, x.matrix()}});

  const OutputView stored = context.inputGradient(*term.weight);
  const OutputView dw{{stored.data, weight.rows, weight.cols}, stored.accumulates};
  if (!dw.accumulates) context.run(kernel::Fill{0, dw});
  context.run(kernel::CsrMatmulTransposedGradient{x.sparse(), dz, dw});
}

void addTerm(const FusedLinearOp::Term& term, const OutputView& z, OpContext& context) {
  const Tensor& x = context.input(term.x);
  if (!term.weight) {
    checkSameWidth(x.type.width, z.cols);
    context.run(kernel::Unary{.function = fn::Linear{term.scale}, .x = x.matrix(), .y = z});
  } else if (x.type.isDense()) {
    context.run(gemmOf(term, z, context));
  } else if (term.isTransposed) {
    context.run(kernel::CsrMatmulTransposed{x.sparse(), weightOf(term, z.cols, context), z});
  } else {
    context.run(kernel::CsrMatmul{.a = x.sparse(), .b = context.matrix(*term.weight), .c = z});
  }
}

void addTermGradients(const FusedLinearOp::Term& term, const ConstMatrix& dz, OpContext& context) {
  if (term.isTransposed) return addTransposedTermGradients(term, dz, context);
  if (!term.weight) {
    if (!context.needsGradient(term.x)) return;
    context.run(kernel::Unary{
        .function = fn::Linear{term.scale}, .x = dz, .y = context.inputGradient(term.x)});
    return;
  }
  const Tensor& x = context.input(term.x);
  const int weight = *term.weight;
  if (context.needsGradient(term.x)) {
    context.run(gemmByInput(dz, weight, context.matrix(weight), true, context.inputGradient(term.x),
                            context));
  }
  if (!context.needsGradient(weight)) return;
  if (x.type.isDense()) {
    context.addWeightGradient(weight, {{x.matrix(), dz}});
  } else {
    context.parameterGradient(weight).addRows(x.sparse(), dz);
  }
}

/// The entries of dz, in host memory, that are not 0. False if they are too many for a sparse
/// product to beat a GEMM.
bool toCsrIfSparse(const ConstMatrix& dz, HostCsr& csr) {
  constexpr int64_t kMinElementsPerEntry = 12;
  const int64_t maxEntries = dz.size() / kMinElementsPerEntry;
  csr.clear();
  csr.columns.resize(maxEntries + dz.cols);
  int32_t count = 0;
  for (int64_t row = 0; row < dz.rows; ++row) {
    for (int32_t column = 0; column < dz.cols; ++column) {
      csr.columns[count] = column;
      count += dz.row(row)[column] != 0;  // A branch would often be mispredicted.
    }
    if (count > maxEntries) return false;
    for (int32_t i = csr.starts.back(); i < count; ++i)
      csr.values.push_back(dz.row(row)[csr.columns[i]]);
    csr.starts.push_back(count);
  }
  csr.columns.resize(count);
  return true;
}

/// dx = dz · weightᵀ and dweight = (dzᵀ · x)ᵀ, as sparse products.
void addSparseTermGradients(const FusedLinearOp::Term& term, const HostCsr& dz,
                            OpContext& context) {
  const ConstMatrix weight = context.matrix(*term.weight);
  const Matrix transposed = context.scratch(weight.cols, weight.rows);
  if (context.needsGradient(term.x)) {
    context.run(kernel::Transpose{weight, storeIn(transposed)});
    context.run(kernel::CsrMatmul{dz.onDevice(context), transposed, context.inputGradient(term.x)});
  }
  if (!context.needsGradient(*term.weight)) return;
  HostCsr dzTransposed;
  dz.transposeInto(dzTransposed, weight.cols);
  context.run(kernel::CsrMatmul{dzTransposed.onDevice(context), context.matrix(term.x),
                                storeIn(transposed)});
  context.run(kernel::Transpose{transposed, context.inputGradient(*term.weight)});
}

}  // namespace

Value matmul(Value x, Value weight) {
  return emitLinear({.terms = {{x.id, weight.id}}}, x, weight.width());
}

Value matmulTransposed(Value x, Value weight, int64_t width) {
  return emitLinear({.terms = {{.x = x.id, .weight = weight.id, .isTransposed = true}}}, x, width);
}

Value operator+(Value a, Value b) { return sum({a, b}); }

Value operator-(Value a, Value b) {
  return emitLinear({.terms = {{.x = a.id}, {.x = b.id, .scale = -1}}}, a, a.width());
}

Value sum(const std::vector<Value>& terms) {
  if (terms.size() == 1) return terms[0];
  FusedLinearParts parts;
  for (const Value& term : terms) parts.terms.push_back({.x = term.id});
  return emitLinear(parts, terms[0], terms[0].width());
}

Value addBias(Value x, Value bias) {
  return emitLinear({.terms = {{.x = x.id}}, .bias = bias.id}, x, x.width());
}

void FusedLinearOp::forward(OpContext& context) const {
  // The rows of a weight or a bias are not checked, even if it is computed.
  const Tensor& first = context.input(0);
  for (const Term& term : terms) checkSameRows(first, context.input(term.x));
  const int64_t cols = width == kVariableWidth ? first.type.width : width;
  const Matrix y = context.newOutput(0, first.rows, cols, first.sequences);
  const float* biasRow = bias ? context.input(*bias).values : nullptr;
  const bool isPlainCopy = terms.size() == 1 && !terms[0].weight && terms[0].scale == 1;
  if (!isPlainCopy) {
    for (size_t i = 0; i + 1 < terms.size(); ++i) addTerm(terms[i], {y, i > 0}, context);
    const OutputView z{y, terms.size() > 1};
    if (isGemm(terms.back(), context)) {
      kernel::Gemm gemm = gemmOf(terms.back(), z, context);
      gemm.bias = biasRow;
      gemm.function = activation;
      return context.run(gemm);
    }
    addTerm(terms.back(), z, context);
  }
  if (isPlainCopy || bias || !isIdentity(activation)) {
    context.run(kernel::Unary{.function = activation,
                              .x = isPlainCopy ? context.matrix(0) : y,
                              .bias = biasRow,
                              .y = storeIn(y)});
  }
}

void FusedLinearOp::backward(OpContext& context) const {
  const Matrix dz = context.outputGradient();
  if (!isIdentity(activation)) {
    context.run(kernel::UnaryGradient{
        .function = activation, .y = context.output(), .dy = dz, .dx = storeIn(dz)});
  }
  if (bias && context.needsGradient(*bias)) {
    const OutputView dBias = context.inputGradient(*bias);
    context.run(kernel::ColumnSums{.x = dz, .y = {{dBias.data, 1, dz.cols}, dBias.accumulates}});
  }
  thread_local HostCsr sparse;
  const bool isSparse =
      expectsSparseGradient && context.device().isHost() && toCsrIfSparse(dz, sparse);
  for (const Term& term : terms) {
    if (isSparse && isGemm(term, context) && !term.isTransposed) {
      addSparseTermGradients(term, sparse, context);
    } else {
      addTermGradients(term, dz, context);
    }
  }
}

void FusedLinearOp::vjp(VjpContext& context) const {
  if (!isIdentity(activation) || (bias && context.needsGradient(*bias))) context.refuse();
  const Value dy = context.outputGradient();
  for (const Term& term : terms) {
    if (term.weight && context.needsGradient(*term.weight)) context.refuse();
    if (!context.needsGradient(term.x)) continue;
    if (!term.weight) {
      context.addGradient(term.x, term.scale == 1 ? dy : map(fn::Linear{term.scale}, dy));
      continue;
    }
    const Value weight = context.input(*term.weight);
    const int64_t xWidth = context.input(term.x).width();
    if (term.isTransposed) {
      context.addGradient(term.x,
                          matmul(dy, weight.width() == xWidth ? weight : reshape(weight, xWidth)));
    } else {
      context.addGradient(term.x, matmulTransposed(dy, weight, xWidth));
    }
  }
}

// `FusedLinearParts::writeTo` lists each term's x and weight in turn, and the bias last.
OpAttributes FusedLinearOp::attributes() const {
  std::vector<int64_t> weighted;
  std::vector<int64_t> transposed;
  std::vector<float> scales;
  for (const Term& term : terms) {
    weighted.push_back(term.weight ? 1 : 0);
    transposed.push_back(term.isTransposed ? 1 : 0);
    scales.push_back(term.scale);
  }
  return {"fused_linear",
          {{"has_weight", weighted},
           {"transposed", transposed},
           {"scales", scales},
           {"activation", activation}}};
}

FusedLinearParts FusedLinearParts::of(const Node& node) {
  const FusedLinearOp& op = *node.as<FusedLinearOp>();
  FusedLinearParts parts{.terms = op.terms, .activation = op.activation, .width = op.width};
  for (Term& term : parts.terms) {
    term.x = node.inputs[term.x];
    if (term.weight) term.weight = node.inputs[*term.weight];
  }
  if (op.bias) parts.bias = node.inputs[*op.bias];
  return parts;
}

void FusedLinearParts::writeTo(Node& node) const {
  node.inputs.clear();
  const auto addInput = [&](ValueId value) {
    node.inputs.push_back(value);
    return static_cast<int>(node.inputs.size()) - 1;
  };
  auto op = std::make_shared<FusedLinearOp>();
  for (Term term : terms) {
    term.x = addInput(term.x);
    if (term.weight) term.weight = addInput(*term.weight);
    op->terms.push_back(term);
  }
  if (bias) op->bias = addInput(*bias);
  op->activation = activation;
  op->width = width;
  node.op = std::move(op);
}

}  // namespace paddle
